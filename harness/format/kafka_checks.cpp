#include <fmt/core.h>

#include "harness/format/duration.hpp"
#include "harness/format/parts.hpp"
#include "harness/format/readers.hpp"

namespace idemsim::harness {
namespace {

using kafka::AckMode;
using kafka::CommitMode;

class Checks {
 public:
  Checks(const Value& root, kafka::Settings& settings, std::vector<std::string>& warnings)
      : root_(root), settings_(settings), warnings_(warnings) {}

  void check_spring() {
    const AckMode mode = settings_.client.ack_mode;
    for (const std::string_view key : keys_foreign_to(settings_.client.kind))
      refuse_key(key, "java");
    if (settings_.consumer.auto_commit) {
      if (mode == AckMode::manual || mode == AckMode::manual_immediate) {
        blame("consumer", "enable.auto.commit")
            .refuse(fmt::format("Spring refuses auto-commit with the ack mode {}", name_of(mode)));
      }
      warn("client", "ack_mode", "while enable.auto.commit is true");
    }
    if (mode != AckMode::count && mode != AckMode::count_time) {
      warn("client", "ack_count", "outside the ack modes count and count-time");
    }
    if (mode != AckMode::time && mode != AckMode::count_time) {
      warn("client", "ack_time", "outside the ack modes time and count-time");
    }
  }

  void check_java() {
    const CommitMode mode = settings_.client.commit;
    const bool automatic = mode == CommitMode::automatic;
    for (const std::string_view key : keys_foreign_to(settings_.client.kind))
      refuse_key(key, "spring");
    const Value* given = find("consumer", "enable.auto.commit");
    if (given != nullptr && settings_.consumer.auto_commit != automatic) {
      given->refuse(fmt::format("this conflicts with client.commit, which is \"{}\"{}",
                                name_of(mode),
                                automatic ? "; choose how the application commits" : ""));
    }
    settings_.consumer.auto_commit = automatic;
    if (mode != CommitMode::interval) {
      warn("client", "commit_interval", "unless client.commit is \"interval\"");
    }
  }

  void check_timeouts() {
    const kafka::ConsumerSettings& consumer = settings_.consumer;
    const kafka::BrokerSettings& broker = settings_.broker;
    if (!consumer.auto_commit) warn("consumer", "auto.commit.interval.ms", "without auto-commit");
    if (consumer.session_timeout < broker.min_session_timeout ||
        consumer.session_timeout > broker.max_session_timeout) {
      blame("consumer", "session.timeout.ms")
          .refuse(fmt::format("the broker refuses a session timeout of {}: its "
                              "group.min.session.timeout.ms is {} and its "
                              "group.max.session.timeout.ms is {}",
                              format_duration(consumer.session_timeout),
                              format_duration(broker.min_session_timeout),
                              format_duration(broker.max_session_timeout)));
    }
    if (consumer.heartbeat_interval >= consumer.session_timeout) {
      blame("consumer", "heartbeat.interval.ms")
          .refuse(fmt::format("heartbeat.interval.ms ({}) must be below session.timeout.ms ({})",
                              format_duration(consumer.heartbeat_interval),
                              format_duration(consumer.session_timeout)));
    }
  }

  void check_producer() {
    kafka::ProducerSettings& producer = settings_.producer;
    // ProducerConfig turns idempotence off when there are no retries, unless it was asked for.
    if (producer.retries == 0 && producer.idempotent) {
      if (const Value* given = find("producer", "enable.idempotence")) {
        given->refuse("an idempotent producer needs retries above 0");
      }
      producer.idempotent = false;
    }
    if (producer.delivery_timeout < producer.request_timeout) {
      if (const Value* given = find("producer", "delivery.timeout.ms")) {
        given->refuse(fmt::format("this must be at least the producer's request.timeout.ms ({})",
                                  format_duration(producer.request_timeout)));
      }
      producer.delivery_timeout = producer.request_timeout;
    }
  }

 private:
  const Value* find(std::string_view section, std::string_view key) const {
    const Value* values = root_.find(section);
    return values == nullptr ? nullptr : values->find(key);
  }

  // The setting, or the nearest thing to it that was written down.
  const Value& blame(std::string_view section, std::string_view key) const {
    if (const Value* value = find(section, key)) return *value;
    return root_.find(section) != nullptr ? *root_.find(section) : root_;
  }

  void warn(std::string_view section, std::string_view key, std::string_view when) {
    if (const Value* value = find(section, key)) {
      warnings_.push_back(value->place.describe(fmt::format("this has no effect {}", when)));
    }
  }

  // Trying a file under another client with --set is no mistake, so that only earns a warning.
  void refuse_key(std::string_view key, std::string_view owner) {
    const Value* value = find("client", key);
    const Value* kind = find("client", "kind");
    if (value == nullptr) return;
    const std::string_view chosen = name_of(settings_.client.kind);
    if (kind != nullptr && kind->overrides && !value->overrides) {
      return warn("client", key, fmt::format("under the {} client", chosen));
    }
    value->refuse(fmt::format(R"(this is for "kind": "{}", and the client is {})", owner, chosen));
  }

  const Value& root_;
  kafka::Settings& settings_;
  std::vector<std::string>& warnings_;
};

}  // namespace

std::vector<std::string_view> keys_foreign_to(kafka::ClientKind kind) {
  if (kind == kafka::ClientKind::spring) return {"commit", "commit_interval", "commit_on_revoke"};
  return {"ack_mode", "ack_count", "ack_time"};
}

void check_kafka_settings(const Value& root, Scenario& scenario,
                          std::vector<std::string>& warnings) {
  Checks checks(root, scenario.kafka, warnings);
  scenario.kafka.client.kind == kafka::ClientKind::spring ? checks.check_spring()
                                                          : checks.check_java();
  checks.check_timeouts();
  checks.check_producer();
}

}  // namespace idemsim::harness

// Checks the Kafka settings against each other. A combination that a real client or broker would
// refuse is an error, and a setting that would have no effect gives a warning.
#include <algorithm>
#include <climits>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "base/duration.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/settings/settings.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

using kafka::AckMode;
using kafka::ClientKind;
using kafka::CommitMode;

// A real configuration file often spells a default out, which is no mistake.
bool spells_out_the_default(std::string_view section, const Value& value) {
  if (!value.overrides || value.place.line == 0) return false;
  const std::string usual(
      find_setting(fmt::format("{}.{}", section, value.key), value.place).default_value);
  const auto length = parse_duration(value.text);
  return value.text == usual || value.text == usual + ".0" ||
         (length && (length == parse_duration(usual) || length == parse_duration(usual + "ms")));
}

class KafkaSettingChecks {
 public:
  KafkaSettingChecks(const Value& root, kafka::Settings& settings,
                     std::vector<std::string>& warnings)
      : root_(root), settings_(settings), warnings_(warnings) {}

  void check_client() {
    kafka::ClientSettings& client = settings_.client;
    for (const std::string_view key : keys_foreign_to(client.kind)) refuse_key(key);
    // Another client's settings may have passed with a warning. Reset them, so that they have no
    // effect.
    const kafka::ClientSettings defaults;
    if (client.kind == ClientKind::spring) client.commit_on_revoke = false;
    if (client.kind != ClientKind::java) client.heartbeats = defaults.heartbeats;
    if (client.kind != ClientKind::spring) {
      client.async_acks = false;
      client.listener = defaults.listener;
      client.shutdown_timeout.reset();
    }
    client.kind == ClientKind::spring ? check_spring() : check_poll_loop();
    if (!settings_.consumer.auto_commit)
      warn("consumer", "auto.commit.interval.ms", "without auto-commit");

    if (client.kind != ClientKind::librdkafka) {
      warn("consumer", "enable.auto.offset.store", "unless client.kind is librdkafka");
    } else {
      warn("consumer", "max.poll.records", "under librdkafka, whose poll returns one record");
      warn("consumer", "default.api.timeout.ms",
           "under librdkafka, whose commits have no such limit");
      warn("client", "deserializer_throws", "under librdkafka, whose poll returns bytes");
      client.deserializer_throws = false;
      if (find("consumer", "isolation.level") == nullptr)
        settings_.consumer.isolation = kafka::Isolation::read_committed;
      if (find("consumer", "request.timeout.ms") == nullptr)
        settings_.consumer.request_timeout = std::chrono::seconds(60);
      check_librdkafka();
    }
    if (client.kind == ClientKind::librdkafka && !settings_.consumer.auto_commit)
      warn("consumer", "enable.auto.offset.store", "without auto-commit");
    if (client.backoff == Duration::zero())
      warn("client", "backoff_multiplier", "without a client.backoff");
    if (client.backoff_multiplier == 1)
      warn("client", "backoff_max", "without a backoff_multiplier");
    if (!client.has_workers()) {
      warn("client", "drain_on_revoke", "without workers");
      warn("client", "drain_workers", "without workers");
    }
    if (client.has_workers() || client.listener == kafka::ListenerKind::batch) {
      warn(
          "client", "retry",
          "for workers and batch listeners, which always retry in the same thread without polling");
    }
    if (client.has_workers() && client.listener == kafka::ListenerKind::batch) {
      nearest_value("client", "listener").refuse("a batch listener with workers is not modelled");
    }
  }

  // The defaults are those of @RetryableTopic.
  void check_retry_topics() {
    kafka::ClientSettings& client = settings_.client;
    if (client.retry != kafka::Retry::topics) return;
    if (find("client", "max_attempts") == nullptr) client.max_attempts = 3;
    if (find("client", "backoff") == nullptr) client.backoff = std::chrono::seconds(1);
    if (find("client", "on_exhausted") == nullptr)
      client.on_exhausted = kafka::OnExhausted::dead_letter;

    std::string obstacle;
    if (client.kind != ClientKind::spring || client.has_workers() ||
        client.listener == kafka::ListenerKind::batch) {
      obstacle = "retry topics need a Spring record listener without workers";
    } else if (client.max_attempts.value_or(INT_MAX) > limits::retry_topic_attempts) {
      obstacle = fmt::format("retry topics need a client.max_attempts of at most {}",
                             limits::retry_topic_attempts);
    } else if (client.on_exhausted != kafka::OnExhausted::skip &&
               client.on_exhausted != kafka::OnExhausted::dead_letter) {
      obstacle = "after the last retry topic, Spring can only dead-letter or skip a record";
    }
    if (obstacle.empty()) return;
    // Spring gives a batch listener no retry topics.
    const bool is_ignored =
        client.kind != ClientKind::spring || client.listener == kafka::ListenerKind::batch;
    refuse_unless_ignored(*find("client", "retry"), is_ignored, obstacle,
                          "a failed record is retried in place", "client.retry=seek");
    client.retry = kafka::Retry::seek;
  }

  void check_transactions() {
    kafka::ProducerSettings& producer = settings_.producer;
    if (const std::string_view obstacle = obstacle_to_transactions();
        producer.transactional && !obstacle.empty()) {
      refuse_unless_ignored(
          *find("producer", "transactional.id"), settings_.client.kind != ClientKind::spring,
          obstacle, "the listener runs without a transaction", "producer.transactional.id=none");
      producer.transactional = false;
    }
    if (!producer.transactional) {
      constexpr std::string_view when = "without a producer.transactional.id";
      for (const char* key : {"transaction.timeout.ms", "max.block.ms", "shared_transactional_id"})
        warn("producer", key, when);
      for (const char* key : {"commits_first", "stop_when_fenced", "error_handler_in_transaction"})
        warn("client", key, when);
    } else if (producer.transaction_timeout > settings_.broker.max_transaction_timeout) {
      nearest_value("producer", "transaction.timeout.ms")
          .refuse(
              fmt::format("the broker refuses a timeout above its transaction.max.timeout.ms of {}",
                          format_duration(settings_.broker.max_transaction_timeout)));
    }
  }

  void check_protocol() {
    kafka::ConsumerSettings& consumer = settings_.consumer;
    if (consumer.protocol == kafka::GroupProtocol::classic) {
      if (const Value* given = find("consumer", "group.remote.assignor"))
        given->refuse(
            "this setting applies only with group.protocol=consumer; set that, or remove this "
            "setting");
      for (const char* key : {"group.consumer.session.timeout.ms",
                              "group.consumer.heartbeat.interval.ms", "accepts_older_epochs"}) {
        warn("broker", key, "under the classic protocol");
      }
      return check_session_bounds();
    }
    const bool protocol_is_overridden = find("consumer", "group.protocol")->overrides;
    for (const std::string_view key : keys_of_the_classic_protocol()) {
      const Value* given = find("consumer", key);
      if (given != nullptr && (given->overrides || !protocol_is_overridden)) {
        given->refuse(
            "Kafka refuses this setting with group.protocol=consumer, because the broker decides "
            "its value; remove it");
      }
      warn("consumer", key, "with group.protocol=consumer");
    }
    const Value* assignor = find("consumer", "group.remote.assignor");
    consumer.assignor = assignor != nullptr && is_word(*assignor, "range")
                            ? kafka::Assignor::range
                            : kafka::Assignor::uniform;
    consumer.session_timeout = settings_.broker.consumer_session_timeout;
    consumer.heartbeat_interval = settings_.broker.consumer_heartbeat_interval;
    if (consumer.heartbeat_interval >= consumer.session_timeout) {
      nearest_value("broker", "group.consumer.heartbeat.interval.ms")
          .refuse("the heartbeat interval must be below the session timeout");
    }
  }

  void check_librdkafka() {
    const kafka::ConsumerSettings& consumer = settings_.consumer;
    if (consumer.protocol != kafka::GroupProtocol::classic) return;
    if (consumer.max_poll_interval < consumer.session_timeout) {
      object_for_librdkafka({"max.poll.interval.ms", "session.timeout.ms"},
                            "max.poll.interval.ms is below session.timeout.ms");
    }
    const Value* assignors = find("consumer", "partition.assignment.strategy");
    if (assignors == nullptr) return;
    const auto listed = read_list(*assignors);
    const auto count = [&listed](std::string_view name) {
      return std::ranges::count_if(listed,
                                   [name](const Value& item) { return is_word(item, name); });
    };
    const auto cooperative = count("cooperative-sticky");
    if (count("range") + count("roundrobin") + cooperative < std::ssize(listed)) {
      object_for_librdkafka({"partition.assignment.strategy"},
                            "its only assignors are range, roundrobin and cooperative-sticky");
    } else if (cooperative > 0 && cooperative < std::ssize(listed)) {
      object_for_librdkafka({"partition.assignment.strategy"},
                            "it cannot mix cooperative-sticky with an eager assignor");
    }
  }

  // A real configuration file is refused. A scenario may try what librdkafka would not run.
  void object_for_librdkafka(std::initializer_list<std::string_view> keys, std::string_view cause) {
    const std::string message = fmt::format("librdkafka would not start, because {}", cause);
    const Value* given = nullptr;
    for (const std::string_view key : keys) {
      const Value* value = find("consumer", key);
      if (value != nullptr && value->overrides && value->place.line > 0) value->refuse(message);
      if (given == nullptr) given = value;
    }
    if (given != nullptr) warnings_.push_back(given->place.describe(message));
  }

  void check_spring() {
    // KafkaMessageListenerContainer.determineAckMode makes the same change.
    if (settings_.client.async_acks && !settings_.client.has_manual_acks()) {
      warn("client", "ack_mode", "with async_acks, which makes Spring use the ack mode manual");
      settings_.client.ack_mode = AckMode::manual;
    }
    const AckMode mode = settings_.client.ack_mode;
    if (settings_.client.listener == kafka::ListenerKind::batch && mode == AckMode::record) {
      nearest_value("client", "listener")
          .refuse(
              "Spring refuses a batch listener with the ack mode record; choose another "
              "client.ack_mode");
    }
    if (settings_.consumer.auto_commit) {
      if (mode == AckMode::manual || mode == AckMode::manual_immediate) {
        nearest_value("consumer", "enable.auto.commit")
            .refuse(fmt::format("Spring refuses auto-commit with the ack mode {}: \"Consumer "
                                "cannot be configured for auto commit for ackMode {}\"",
                                name_of(mode),
                                mode == AckMode::manual ? "MANUAL" : "MANUAL_IMMEDIATE"));
      }
      warn("client", "ack_mode", "while enable.auto.commit is true");
    }
    if (mode != AckMode::count && mode != AckMode::count_time) {
      warn("client", "ack_count", "unless client.ack_mode is count or count-time");
    }
    if (mode != AckMode::time && mode != AckMode::count_time) {
      warn("client", "ack_time", "unless client.ack_mode is time or count-time");
    }
  }

  void check_poll_loop() {
    const CommitMode mode = settings_.client.commit;
    const bool automatic = mode == CommitMode::automatic;

    const Value* given = find("consumer", "enable.auto.commit");
    if (given != nullptr && settings_.consumer.auto_commit != automatic) {
      given->refuse(fmt::format("this conflicts with client.commit, which is \"{}\"{}",
                                name_of(mode),
                                automatic ? "; set client.commit to the way that your code commits"
                                          : "; remove one of the two"));
    }
    settings_.consumer.auto_commit = automatic;
    if (mode != CommitMode::interval) {
      warn("client", "commit_interval", "unless client.commit is \"interval\"");
    }
  }

  void check_session_bounds() {
    const kafka::ConsumerSettings& consumer = settings_.consumer;
    const kafka::BrokerSettings& broker = settings_.broker;

    if (consumer.session_timeout < broker.min_session_timeout ||
        consumer.session_timeout > broker.max_session_timeout) {
      nearest_value("consumer", "session.timeout.ms")
          .refuse(fmt::format("the broker refuses a session timeout of {}: its "
                              "group.min.session.timeout.ms is {} and its "
                              "group.max.session.timeout.ms is {}",
                              format_duration(consumer.session_timeout),
                              format_duration(broker.min_session_timeout),
                              format_duration(broker.max_session_timeout)));
    }
    if (consumer.heartbeat_interval >= consumer.session_timeout) {
      nearest_value("consumer", "heartbeat.interval.ms")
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
    // It does the same for acks=1.
    if (!producer.waits_for_replicas && producer.idempotent) {
      if (const Value* given = find("producer", "enable.idempotence"))
        given->refuse("an idempotent producer needs acks=all");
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
  std::string_view obstacle_to_transactions() const {
    const kafka::ClientSettings& client = settings_.client;
    if (client.kind != ClientKind::spring || client.has_workers())
      return "Kafka transactions are modelled only for a Spring listener without workers";
    if (client.retry == kafka::Retry::topics)
      return "Spring cannot combine container transactions with retry topics";
    if (settings_.consumer.auto_commit)
      return "a transaction commits the offsets itself, so enable.auto.commit must be off";
    return settings_.producer.idempotent
               ? ""
               : "a transactional producer must be idempotent, which needs acks=all and retries";
  }

  // A Spring Boot file may turn on what this listener cannot have, and the real listener then runs
  // without it too. In any other case, simulating it without would give a verdict on another
  // application than the user's.
  void refuse_unless_ignored(const Value& given, bool is_ignored, std::string_view cause,
                             std::string_view instead, std::string_view way_out) {
    if (!boost::istarts_with(given.place.path, "spring")) given.refuse(cause);
    if (!is_ignored) {
      given.refuse(fmt::format("{}; if this key does not apply to your listener, add --set {}",
                               cause, way_out));
    }
    warnings_.push_back(
        given.place.describe(fmt::format("{}, so in the simulation {}", cause, instead)));
  }

  const Value* find(std::string_view section, std::string_view key) const {
    const Value* values = root_.find(section);
    return values == nullptr ? nullptr : values->find(key);
  }

  // Returns the value that an error should point at: the setting if the file gives it, or else its
  // section, or else the whole file.
  const Value& nearest_value(std::string_view section, std::string_view key) const {
    if (const Value* value = find(section, key)) return *value;
    return root_.find(section) != nullptr ? *root_.find(section) : root_;
  }

  void warn(std::string_view section, std::string_view key, std::string_view when) {
    const Value* value = find(section, key);
    if (value != nullptr && !spells_out_the_default(section, *value)) {
      warnings_.push_back(
          value->place.describe(fmt::format("this setting has no effect {}", when)));
    }
  }

  // Refuses a key of another kind of client. If --set has changed the client and the key comes from
  // the file, the user is only trying another client, so this gives a warning instead.
  void refuse_key(std::string_view key) {
    const Value* value = find("client", key);
    const Value* kind = find("client", "kind");
    if (value == nullptr) return;
    const std::string_view chosen = name_of(settings_.client.kind);
    if (kind != nullptr && kind->overrides && !value->overrides) {
      return warn("client", key, fmt::format("under the {} client", chosen));
    }
    std::string_view owner =
        settings_.client.kind == ClientKind::spring || key == "heartbeats" ? "java" : "spring";
    if (key == "rebalance_callback") owner = "librdkafka";
    value->refuse(fmt::format(
        R"(this setting applies to "kind": "{}", but the client is {}; remove it, or change client.kind)",
        owner, chosen));
  }

  const Value& root_;
  kafka::Settings& settings_;
  std::vector<std::string>& warnings_;
};

}  // namespace

std::vector<std::string_view> keys_foreign_to(kafka::ClientKind kind) {
  std::vector<std::string_view> keys{"ack_mode",   "ack_count", "ack_time",
                                     "async_acks", "listener",  "shutdown_timeout"};
  if (kind == ClientKind::spring) keys = {"commit", "commit_interval", "commit_on_revoke"};
  if (kind != ClientKind::java) keys.emplace_back("heartbeats");
  if (kind != ClientKind::librdkafka) keys.emplace_back("rebalance_callback");
  return keys;
}

std::vector<std::string_view> keys_of_the_classic_protocol() {
  return {"session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"};
}

void check_kafka_settings(const Value& root, Scenario& scenario,
                          std::vector<std::string>& warnings) {
  KafkaSettingChecks checks(root, scenario.kafka, warnings);
  checks.check_retry_topics();
  checks.check_client();
  checks.check_protocol();
  checks.check_producer();
  checks.check_transactions();
}

}  // namespace idemsim::harness

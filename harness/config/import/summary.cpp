// Lists the effective settings for `idemsim config`, and words the risks that they carry.
#include "harness/config/import/summary.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness::config {
namespace {

using namespace std::chrono_literals;
using kafka::ClientKind;
using Kind = Value::Kind;

Value value_of(std::string_view text) { return {Kind::string, std::string(text)}; }
Value value_of(bool flag) { return {Kind::boolean, flag ? "true" : "false"}; }
Value value_of(int count) { return {Kind::number, std::to_string(count)}; }
Value value_of(double real) { return {Kind::number, fmt::to_string(real)}; }
Value value_of(Duration duration) { return {Kind::number, std::to_string(duration / 1ms)}; }

class SettingLister {
 public:
  SettingLister(Summary& summary, const Scenario& scenario, std::span<const Override> overrides)
      : summary_(summary), scenario_(scenario), overrides_(overrides) {}

  void list_consumer() {
    const kafka::ConsumerSettings& consumer = scenario_.kafka.consumer;
    const bool librdkafka = scenario_.kafka.client.kind == ClientKind::librdkafka;
    if (given("group.name") != nullptr)
      add("group.name", std::string_view(scenario_.kafka.group), "group.id");
    add("consumer.enable.auto.commit", consumer.auto_commit);
    add("consumer.auto.commit.interval.ms", consumer.auto_commit_interval);
    if (librdkafka) add("consumer.enable.auto.offset.store", consumer.auto_offset_store);
    add("consumer.auto.offset.reset", name_of(consumer.offset_reset));
    if (!librdkafka) add("consumer.max.poll.records", consumer.max_poll_records);
    add("consumer.max.poll.interval.ms", consumer.max_poll_interval);
    add("consumer.session.timeout.ms", consumer.session_timeout);
    add("consumer.heartbeat.interval.ms", consumer.heartbeat_interval);
    add("consumer.group.protocol", name_of(consumer.protocol));
    if (consumer.protocol == kafka::GroupProtocol::classic) {
      const std::string listed = assignors(librdkafka);
      add("consumer.partition.assignment.strategy", std::string_view(listed));
    } else {
      add("consumer.group.remote.assignor",
          std::string_view(consumer.assignor == kafka::Assignor::range ? "range" : "uniform"));
    }
    add("consumer.group.instance.id", std::string_view(consumer.is_static ? "set" : "none"));
    add_if_given("consumer.isolation.level", name_of(consumer.isolation));
    add("consumer.fetch.max.wait.ms", consumer.fetch_max_wait);
    add("consumer.request.timeout.ms", consumer.request_timeout);
    if (!librdkafka) add("consumer.default.api.timeout.ms", consumer.api_timeout);
    add("consumer.retry.backoff.ms", consumer.retry_backoff);
    add("consumer.retry.backoff.max.ms", consumer.retry_backoff_max);
  }

  void list_client() {
    const kafka::ClientSettings& client = scenario_.kafka.client;
    if (client.kind == ClientKind::spring) {
      add("client.ack_mode", name_of(client.ack_mode));
      add_if_given("client.ack_count", client.ack_count);
      add_if_given("client.ack_time", client.ack_time);
      add_if_given("client.async_acks", client.async_acks);
      add("client.listener", name_of(client.listener));
      if (client.shutdown_timeout)
        add_if_given("client.shutdown_timeout", *client.shutdown_timeout);
    } else {
      add("client.commit", name_of(client.commit));
      add_if_given("client.commit_interval", client.commit_interval);
    }
    add("client.concurrency", client.concurrency);
    add_if_given("client.deserializer_throws", client.deserializer_throws);
    add_if_given("client.poll_timeout", client.poll_timeout);
    if (client.max_attempts) add_if_given("client.max_attempts", *client.max_attempts);
    add_if_given("client.backoff", client.backoff);
    add_if_given("client.backoff_multiplier", client.backoff_multiplier);
    add_if_given("client.backoff_max", client.backoff_max);
    add_if_given("client.retry", name_of(client.retry));
    add_if_given("client.retry_topic_suffix", name_of(client.retry_topic_suffix));
    add_if_given("client.on_exhausted", name_of(client.on_exhausted));
    if (const kafka::ProducerSettings& producer = scenario_.kafka.producer;
        producer.transactional) {
      add("producer.transactional.id", std::string_view("set"));
      add("producer.shared_transactional_id", producer.shared_transactional_id);
      add("producer.transaction.timeout.ms", producer.transaction_timeout);
      add("producer.max.block.ms", producer.max_block);
    }
  }

  void list_producer() {
    const kafka::ProducerSettings& producer = scenario_.kafka.producer;
    add_if_given("producer.acks", std::string_view(producer.waits_for_replicas ? "all" : "1"));
    if (!producer.idempotent || given("producer.enable.idempotence") != nullptr)
      add("producer.enable.idempotence", producer.idempotent);
    add_if_given("producer.retries", producer.retries);
    add_if_given("producer.request.timeout.ms", producer.request_timeout);
    add_if_given("producer.delivery.timeout.ms", producer.delivery_timeout);
    add_if_given("producer.retry.backoff.ms", producer.retry_backoff);
    add_if_given("producer.retry.backoff.max.ms", producer.retry_backoff_max);
  }

  void list_stores() {
    if (scenario_.database.timeout) add_if_given("database.timeout", *scenario_.database.timeout);
    add_if_given("database.pool_size", scenario_.database.pool_size);
    add_if_given("database.pool_timeout", scenario_.database.pool_timeout);
    add_if_given("redis.client", name_of(scenario_.redis.client));
    if (scenario_.redis.timeout) add_if_given("redis.timeout", *scenario_.redis.timeout);
  }

 private:
  const Value* given(std::string_view setting) const {
    const Value* last = nullptr;
    for (const auto& [section, value, is_default] : overrides_) {
      if (fmt::format("{}.{}", section, value.key) == setting) last = &value;
    }
    return last;
  }

  std::string assignors(bool librdkafka) const {
    const Value* listed = given("consumer.partition.assignment.strategy");
    if (listed == nullptr) return librdkafka ? "range,roundrobin" : "range,cooperative-sticky";
    std::vector<std::string> words;
    for (const Value& item : read_list(*listed)) {
      std::string word = boost::to_lower_copy(item.text.substr(item.text.rfind('.') + 1));
      boost::erase_last(word, "assignor");
      words.push_back(boost::replace_first_copy(word, "cooperativesticky", "cooperative-sticky"));
    }
    return fmt::to_string(fmt::join(words, ","));
  }

  template <class T>
  void add(std::string_view setting, T value, std::string_view name = "") {
    if (name.empty()) {
      const bool bare = setting.starts_with("consumer.") || setting.starts_with("client.");
      name = setting.substr(bare ? setting.find('.') + 1 : 0);
    }
    std::string source = "default";
    if (const Value* written = given(setting)) {
      const ImportedSetting* imported = summary_.import.find(setting);
      if (imported != nullptr && written->place.line > 0) source = imported->source;
      if (written->place.source->starts_with("--set")) source = "--set";
    }
    summary_.settings.push_back({std::string(name), value_of(value), std::move(source)});
  }

  template <class T>
  void add_if_given(std::string_view setting, T value) {
    if (given(setting) != nullptr) add(setting, value);
  }

  Summary& summary_;
  const Scenario& scenario_;
  std::span<const Override> overrides_;
};

std::string commit_hazard(const kafka::ConsumerSettings& consumer,
                          const kafka::ClientSettings& client) {
  const std::string interval = format_duration(consumer.auto_commit_interval);
  if (consumer.auto_commit && client.kind == ClientKind::librdkafka && consumer.auto_offset_store) {
    return fmt::format(
        "librdkafka stores an offset as soon as it delivers the record, and commits every {} "
        "whether or not the handler has finished. A crash can lose that order. With "
        "enable.auto.offset.store=false, your code stores the offset after processing.",
        interval);
  }
  if (consumer.auto_commit || client.commit == kafka::CommitMode::interval)
    return fmt::format(
        "Offsets are committed every {}, so a crash redelivers every record that was handled since "
        "the last commit.",
        consumer.auto_commit ? interval : format_duration(client.commit_interval));
  if (client.kind != ClientKind::spring && client.commit == kafka::CommitMode::before_processing)
    return "Offsets can be committed before their records are handled, so a crash loses orders.";
  const bool by_batch =
      client.kind == ClientKind::spring
          ? client.ack_mode == kafka::AckMode::batch || client.ack_mode == kafka::AckMode::manual
          : client.kind == ClientKind::java && client.commit == kafka::CommitMode::sync_batch;
  if (by_batch && consumer.max_poll_records > 1) {
    return fmt::format(
        "Offsets are committed after each batch, so a crash redelivers up to {} "
        "records that were already handled.",
        consumer.max_poll_records);
  }
  return "A crash between the charge and the commit redelivers the record, whatever the settings.";
}

// Quarkus and Micronaut do not try a failed record again unless the code asks for it.
std::optional<std::string> failure_hazard(Dialect dialect, const kafka::ClientSettings& client) {
  if (client.max_attempts != 1 || client.on_exhausted == kafka::OnExhausted::dead_letter)
    return std::nullopt;
  if (dialect == Dialect::micronaut)
    return "Unless your listener has an errorStrategy, a record that fails once is logged and "
           "skipped, and its order is lost.";
  if (dialect != Dialect::quarkus) return std::nullopt;
  return client.on_exhausted == kafka::OnExhausted::stop
             ? "With the failure strategy `fail`, one failed record stops the channel until the "
               "application is restarted."
             : "With the failure strategy `ignore`, a record that fails once is logged and "
               "skipped, "
               "and its order is lost.";
}

std::vector<std::string> hazards_of(const Scenario& scenario, Dialect dialect) {
  const kafka::ConsumerSettings& consumer = scenario.kafka.consumer;
  const kafka::ClientSettings& client = scenario.kafka.client;
  std::vector<std::string> all;
  const int batch = client.kind == ClientKind::librdkafka ? 1 : consumer.max_poll_records;
  const Duration share = consumer.max_poll_interval / batch;
  const std::string each = format_duration(share < 1ms ? share : share - share % 1ms);
  // SmallRye goes on polling while a record is handled.
  if (dialect != Dialect::quarkus)
    all.push_back(
        batch == 1
            ? fmt::format(
                  "If a record takes longer than {}, the consumer is removed from the group "
                  "and the record is redelivered.",
                  each)
            : fmt::format("Each record may take {} on average. Beyond that, a full batch of {} "
                          "overruns max.poll.interval.ms: the consumer is removed from the group, "
                          "and the records that it has not committed are redelivered.",
                          each, batch));
  if (scenario.kafka.producer.transactional) {
    all.emplace_back(
        "A Kafka transaction covers the offset and the records that the listener sends. After a "
        "rollback, every other call is made again, such as a charge.");
  } else {
    all.push_back(commit_hazard(consumer, client));
  }
  if (scenario.kafka.producer.transactional && scenario.kafka.producer.shared_transactional_id) {
    all.emplace_back(
        "Every instance has the same transaction-id-prefix, so the instances fence each other's "
        "producers, and a fenced listener drops the records of its poll. Put ${random.uuid} or "
        "${HOSTNAME} into the prefix.");
  }
  if (client.kind == ClientKind::spring && client.max_attempts &&
      client.on_exhausted == kafka::OnExhausted::skip) {
    all.push_back(
        fmt::format("Unless your code sets an error handler, a record that fails {} "
                    "times is logged and skipped, and its order is lost.",
                    *client.max_attempts));
  }
  if (const auto hazard = failure_hazard(dialect, client)) all.push_back(*hazard);
  if (client.deserializer_throws) {
    all.push_back(
        fmt::format("If the deserializer throws on a malformed record, {}. {} If your code already "
                    "deals with this, add --set client.deserializer_throws=false.",
                    dialect == Dialect::quarkus
                        ? "SmallRye stops the channel"
                        : "every poll() fails and all of that consumer's partitions wait",
                    deserializer_remedy(dialect)));
  }
  if (!scenario.kafka.producer.waits_for_replicas) {
    all.emplace_back(
        "Without acks=all, a record that the listener sends, or a dead letter, is lost if the "
        "partition's leader crashes before its followers have it.");
  }
  if (consumer.offset_reset == kafka::OffsetReset::latest) {
    all.emplace_back(
        "With auto.offset.reset=latest, a new group, or one whose offsets have "
        "expired, skips every order that is waiting.");
  }
  if (consumer.heartbeat_interval * 3 > consumer.session_timeout) {
    all.emplace_back(
        "session.timeout.ms is less than three heartbeat intervals, so a late heartbeat can remove "
        "a consumer from the group while it is still charging.");
  }
  if (client.concurrency > scenario.database.pool_size) {
    all.push_back(
        fmt::format("{} consumers share {} database connections, so handlers may have to wait for "
                    "a connection.",
                    client.concurrency, scenario.database.pool_size));
  }
  return all;
}

}  // namespace

Summary summarise(Import import, std::span<const Override> later) {
  const ScenarioFile world(R"({"workload": {"count": 1}})", import.path);
  const std::vector<Override> overrides = import.under(world, later);
  const Scenario scenario = world.read(overrides, import.warnings);
  const Dialect dialect = import.dialect;
  Summary summary{std::move(import), {}, hazards_of(scenario, dialect)};
  SettingLister lister(summary, scenario, overrides);
  lister.list_consumer();
  lister.list_client();
  lister.list_producer();
  lister.list_stores();
  return summary;
}

}  // namespace idemsim::harness::config

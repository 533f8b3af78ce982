// Maps Spring Boot's KafkaProperties, in the order in which buildConsumerProperties merges them.
#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto shared = std::to_array<DeclaredProperty>({
    {"bootstrap-servers", irrelevant},
    {"client-id", irrelevant},
    {"jaas", irrelevant},
    {"security", irrelevant},
    {"ssl", irrelevant},
    {"admin", irrelevant},
    {"streams", irrelevant},
    {"template", irrelevant},
    {"retry", irrelevant},
    {"producer", irrelevant},
    {"consumer", irrelevant},
    {"listener", irrelevant},
    {"properties", irrelevant},
});

constexpr auto consumer_keys = std::to_array<DeclaredProperty>({
    {"auto-commit-interval", duration, "consumer.auto.commit.interval.ms"},
    {"auto-offset-reset", verbatim, "consumer.auto.offset.reset"},
    {"enable-auto-commit", flag, "consumer.enable.auto.commit"},
    {"fetch-max-wait", duration, "consumer.fetch.max.wait.ms"},
    {"group-id", verbatim, "group.name"},
    {"heartbeat-interval", duration, "consumer.heartbeat.interval.ms"},
    {"max-poll-interval", duration, "consumer.max.poll.interval.ms"},
    {"max-poll-records", verbatim, "consumer.max.poll.records"},
    {"fetch-min-size", unmodelled},
    {"isolation-level", verbatim, "consumer.isolation.level"},
    {"bootstrap-servers", irrelevant},
    {"client-id", irrelevant},
    {"key-deserializer", irrelevant},
    {"value-deserializer", irrelevant},
    {"security", irrelevant},
    {"ssl", irrelevant},
    {"properties", irrelevant},
});

constexpr auto container = std::to_array<DeclaredProperty>({
    {"ack-count", verbatim, "client.ack_count"},
    {"ack-mode", verbatim, "client.ack_mode"},
    {"ack-time", duration, "client.ack_time"},
    {"async-acks", flag, "client.async_acks"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"idle-between-polls", unmodelled},
    {"immediate-stop", unmodelled},
    {"auth-exception-retry-interval", irrelevant},
    {"auto-startup", irrelevant},
    {"change-consumer-thread-name", irrelevant},
    {"client-id", irrelevant},
    {"idle-event-interval", irrelevant},
    {"idle-partition-event-interval", irrelevant},
    {"log-container-config", irrelevant},
    {"missing-topics-fatal", irrelevant},
    {"monitor-interval", irrelevant},
    {"no-poll-threshold", irrelevant},
    {"observation-enabled", irrelevant},
});

constexpr auto listener_factory = std::to_array<DeclaredProperty>({
    {"concurrency", verbatim, "client.concurrency"},
    {"type", listener, "client.listener"},
});

// Boot 3.4 moved the last three under `backoff`.
constexpr auto retry_topic = std::to_array<DeclaredProperty>({
    {"attempts", verbatim, "client.max_attempts"},
    {"delay", duration, "client.backoff"},
    {"max-delay", duration, "client.backoff_max"},
    {"multiplier", verbatim, "client.backoff_multiplier"},
});

constexpr auto transaction_limits = std::to_array<DeclaredProperty>({
    {"transaction.timeout.ms", verbatim, "producer.transaction.timeout.ms"},
    {"max.block.ms", verbatim, "producer.max.block.ms"},
});

constexpr auto lifecycle = std::to_array<DeclaredProperty>({
    {"timeout-per-shutdown-phase", duration, "client.shutdown_timeout"},
});

void map_retry_topics(PropertyMapper& mapper) {
  constexpr std::string_view enabled = "spring.kafka.retry.topic.enabled";
  if (mapper.flag_at(enabled) != true) return;
  const Entry& entry = *mapper.sources.find(enabled);
  mapper.set_implied("client.max_attempts", "3");
  mapper.set_implied("client.backoff", "1s");
  mapper.set_derived("client.on_exhausted", "dead-letter", entry);
  mapper.map_declared("spring.kafka.retry.topic", retry_topic);
  mapper.map_declared("spring.kafka.retry.topic.backoff", std::span(retry_topic).subspan(1));
  mapper.set_derived("client.retry", "topics", entry);
}

// With a prefix, Boot makes a KafkaTransactionManager and gives it to the listener containers.
void map_transactions(PropertyMapper& mapper) {
  const Entry* prefix = mapper.sources.find("spring.kafka.producer.transaction-id-prefix");
  if (prefix == nullptr || prefix->value.empty()) return;
  mapper.set_derived("producer.transactional.id", "set", *prefix);
  mapper.map_declared("spring.kafka.properties", transaction_limits);
  mapper.map_declared("spring.kafka.producer.properties", transaction_limits);
}

}  // namespace

void map_boot_properties(PropertyMapper& mapper) {
  mapper.map_declared("spring.kafka", shared);
  mapper.map_kafka_properties("spring.kafka.properties");
  mapper.map_declared("spring.kafka.consumer", consumer_keys);
  mapper.map_kafka_properties("spring.kafka.consumer.properties");
  mapper.map_declared("spring.lifecycle", lifecycle);
  map_boot_stores(mapper);
  mapper.warn_of_ignored("spring.kafka.consumer", consumer_keys);
  mapper.warn_of_ignored("spring.kafka", shared);
}

void map_boot_container(PropertyMapper& mapper) {
  mapper.map_declared("spring.kafka.listener", container);
}

void map_spring(PropertyMapper& mapper) {
  const Sources& sources = mapper.sources;
  map_retry_topics(mapper);
  map_transactions(mapper);
  map_boot_properties(mapper);
  map_boot_deserializers(mapper);
  map_boot_container(mapper);
  mapper.map_declared("spring.kafka.listener", listener_factory);

  std::vector known(container.begin(), container.end());
  known.insert(known.end(), listener_factory.begin(), listener_factory.end());
  mapper.warn_of_ignored("spring.kafka.listener", known);
  mapper.leave_alone("spring.cloud.stream");
  if (sources.has_keys_below("spring.cloud.stream.bindings")) {
    mapper.import.warnings.push_back(
        mapper.import.path +
        ": none of the Spring Cloud Stream bindings is taken for a consumer of Kafka, so these are "
        "the settings of a @KafkaListener");
  }
  mapper.names_the_servers = (sources.find("spring.kafka.bootstrap-servers") != nullptr ||
                              sources.has_keys_below("spring.kafka.bootstrap-servers")) &&
                             !sources.has_keys_below("spring.kafka.producer") &&
                             !sources.has_keys_below("spring.kafka.streams") &&
                             !sources.has_keys_below("spring.cloud.stream");
}

}  // namespace idemsim::harness::config

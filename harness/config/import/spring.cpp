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
    {"producer.transaction-id-prefix", unmodelled},
    {"retry.topic.enabled", unmodelled},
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
    {"isolation-level", unmodelled},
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
    {"concurrency", verbatim, "client.concurrency"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"type", listener, "client.listener"},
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

constexpr auto pool = std::to_array<DeclaredProperty>({
    {"connection-timeout", duration, "database.pool_timeout"},
    {"maximum-pool-size", verbatim, "database.pool_size"},
    {"transaction-isolation", unmodelled},
});

constexpr auto cache = std::to_array<DeclaredProperty>({
    {"client-type", verbatim, "redis.client"},
    {"timeout", duration, "redis.timeout"},
});

constexpr auto lifecycle = std::to_array<DeclaredProperty>({
    {"timeout-per-shutdown-phase", duration, "client.shutdown_timeout"},
});

}  // namespace

void map_boot_properties(PropertyMapper& mapper) {
  mapper.map_declared("spring.kafka", shared);
  mapper.map_kafka_properties("spring.kafka.properties");
  mapper.map_declared("spring.kafka.consumer", consumer_keys);
  mapper.map_kafka_properties("spring.kafka.consumer.properties");
  mapper.map_declared("spring.lifecycle", lifecycle);
  mapper.map_declared("spring.datasource.hikari", pool);
  // Spring Boot 3 renamed spring.redis to spring.data.redis.
  mapper.map_declared("spring.redis", cache);
  mapper.map_declared("spring.data.redis", cache);
  mapper.warn_of_ignored("spring.kafka.consumer", consumer_keys);
  mapper.warn_of_ignored("spring.kafka", shared);
}

void map_spring(PropertyMapper& mapper) {
  map_boot_properties(mapper);
  map_boot_deserializers(mapper);
  mapper.map_declared("spring.kafka.listener", container);

  mapper.warn_of_ignored("spring.kafka.listener", container);
}

}  // namespace idemsim::harness::config

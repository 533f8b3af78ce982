// Spring Boot's KafkaProperties, in the order in which buildConsumerProperties merges them.
#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

using enum Typed::As;

constexpr auto shared = std::to_array<Typed>({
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

constexpr auto consumer_keys = std::to_array<Typed>({
    {"auto-commit-interval", duration, "consumer.auto.commit.interval.ms"},
    {"auto-offset-reset", written, "consumer.auto.offset.reset"},
    {"enable-auto-commit", flag, "consumer.enable.auto.commit"},
    {"fetch-max-wait", duration, "consumer.fetch.max.wait.ms"},
    {"group-id", written, "group.name"},
    {"heartbeat-interval", duration, "consumer.heartbeat.interval.ms"},
    {"max-poll-interval", duration, "consumer.max.poll.interval.ms"},
    {"max-poll-records", written, "consumer.max.poll.records"},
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

constexpr auto container = std::to_array<Typed>({
    {"ack-count", written, "client.ack_count"},
    {"ack-mode", written, "client.ack_mode"},
    {"ack-time", duration, "client.ack_time"},
    {"async-acks", flag, "client.async_acks"},
    {"concurrency", written, "client.concurrency"},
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

constexpr auto pool = std::to_array<Typed>({
    {"connection-timeout", duration, "database.pool_timeout"},
    {"maximum-pool-size", written, "database.pool_size"},
    {"transaction-isolation", unmodelled},
});

constexpr auto cache = std::to_array<Typed>({
    {"client-type", written, "redis.client"},
    {"timeout", duration, "redis.timeout"},
});

}  // namespace

void bind_boot(Binder& binder) {
  binder.bind_typed("spring.kafka", shared);
  binder.bind_map("spring.kafka.properties");
  binder.bind_typed("spring.kafka.consumer", consumer_keys);
  binder.bind_map("spring.kafka.consumer.properties");
  binder.bind_typed("spring.datasource.hikari", pool);
  // The first is the prefix before Boot 3.
  binder.bind_typed("spring.redis", cache);
  binder.bind_typed("spring.data.redis", cache);
  binder.warn_of_ignored("spring.kafka.consumer", consumer_keys);
  binder.warn_of_ignored("spring.kafka", shared);
}

void bind_spring(Binder& binder) {
  bind_boot(binder);
  binder.bind_typed("spring.kafka.listener", container);

  binder.warn_of_ignored("spring.kafka.listener", container);
}

}  // namespace idemsim::harness::config

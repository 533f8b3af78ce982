// Maps Spring Boot's KafkaProperties, in the order in which buildConsumerProperties merges them.
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/import/transactions.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto shared_keys = std::to_array<DeclaredProperty>({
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
    {"fetch-min-size", timing, "", "1 1B"},
    {"isolation-level", word, "consumer.isolation.level"},
    {"bootstrap-servers", irrelevant},
    {"client-id", irrelevant},
    {"key-deserializer", irrelevant},
    {"value-deserializer", irrelevant},
    {"security", irrelevant},
    {"ssl", irrelevant},
    {"properties", irrelevant},
});

constexpr auto container_keys = std::to_array<DeclaredProperty>({
    {"ack-count", verbatim, "client.ack_count"},
    {"ack-mode", verbatim, "client.ack_mode"},
    {"ack-time", duration, "client.ack_time"},
    {"async-acks", flag, "client.async_acks"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"idle-between-polls", timing, "", "0"},
    {"immediate-stop", timing, "", "false"},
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

constexpr auto typed_producer_keys = std::to_array<DeclaredProperty>({
    {"acks", verbatim, "producer.acks"},
    {"retries", verbatim, "producer.retries"},
});

// Boot 3.4 moved the last three under `backoff`.
constexpr auto retry_topic = std::to_array<DeclaredProperty>({
    {"attempts", verbatim, "client.max_attempts"},
    {"delay", duration, "client.backoff"},
    {"max-delay", duration, "client.backoff_max"},
    {"multiplier", verbatim, "client.backoff_multiplier"},
});

constexpr auto lifecycle = std::to_array<DeclaredProperty>({
    {"timeout-per-shutdown-phase", duration, "client.shutdown_timeout"},
});

// In the order of buildProducerProperties.
void map_boot_producer(PropertyMapper& mapper) {
  map_producer_properties(mapper, "spring.kafka.properties");
  for (const DeclaredProperty& property : typed_producer_keys) {
    if (const Entry* entry =
            mapper.sources.find(fmt::format("spring.kafka.producer.{}", property.key)))
      mapper.map_entry(*entry, property);
  }
  map_producer_properties(mapper, "spring.kafka.producer.properties");
  mapper.warn_of_misspelt_producer_properties("spring.kafka.producer.properties");
}

// No key under these prefixes matters, but one that Boot does not have is a mistake all the same.
void warn_of_other_ignored_keys(PropertyMapper& mapper) {
  for (const auto& [prefix, keys] :
       {std::pair{"producer",
                  "acks batch-size bootstrap-servers buffer-memory client-id compression-type "
                  "key-serializer value-serializer retries transaction-id-prefix properties "
                  "security ssl"},
        {"admin",
         "auto-create client-id close-timeout fail-fast modify-topic-configs operation-timeout "
         "properties security ssl"},
        {"template",
         "allow-non-transactional close-timeout default-topic observation-enabled "
         "transaction-id-prefix"},
        {"jaas", "control-flag enabled login-module options"},
        {"security", "protocol"},
        {"ssl",
         "bundle key-password key-store-certificate-chain key-store-key key-store-location "
         "key-store-password key-store-type protocol trust-store-certificates trust-store-location "
         "trust-store-password trust-store-type"},
        {"retry", "topic"},
        {"retry.topic", "attempts backoff delay enabled max-delay multiplier random-back-off"},
        {"retry.topic.backoff", "delay jitter max-delay multiplier random"}}) {
    mapper.warn_of_ignored(fmt::format("spring.kafka.{}", prefix), keys);
  }
}

void map_retry_topics(PropertyMapper& mapper) {
  constexpr std::string_view enabled = "spring.kafka.retry.topic.enabled";
  if (mapper.flag_at(enabled) != true) return;
  const Entry& entry = *mapper.sources.find(enabled);
  mapper.set_implied("client.max_attempts", "3");
  mapper.set_implied("client.backoff", "1s");
  mapper.set_derived("client.on_exhausted", "dead-letter", entry);
  mapper.map_declared("spring.kafka.retry.topic", std::span(retry_topic).first(1));
  for (const char* prefix : {"spring.kafka.retry.topic", "spring.kafka.retry.topic.backoff"}) {
    for (const DeclaredProperty& property : std::span(retry_topic).subspan(1)) {
      // Boot 3's defaults for max-delay and multiplier are 0, which stands for "not set".
      const std::string key = fmt::format("{}.{}", prefix, property.key);
      const Entry* given = mapper.sources.find(key);
      std::vector<std::string> names;
      const std::string text = given != nullptr ? mapper.sources.resolved(*given, names).text : "";
      if (property.key == "delay" || (text != "0.0" && !is_the_same_value("0", text)))
        mapper.map_declared(prefix, std::span(&property, 1));
    }
  }
  mapper.set_derived("client.retry_topic_suffix", "index", entry);
  mapper.set_derived("client.retry", "topics", entry);
}

}  // namespace

void map_boot_properties(PropertyMapper& mapper) {
  mapper.map_declared("spring.kafka", shared_keys);
  mapper.map_kafka_properties("spring.kafka.properties");
  mapper.map_declared("spring.kafka.consumer", consumer_keys);
  mapper.map_kafka_properties("spring.kafka.consumer.properties");
  mapper.map_declared("spring.lifecycle", lifecycle);
  map_boot_stores(mapper);
  map_boot_producer(mapper);
  mapper.warn_of_ignored("spring.kafka.consumer", consumer_keys);
  mapper.warn_of_ignored("spring.kafka", shared_keys);
  warn_of_other_ignored_keys(mapper);
}

void map_boot_container(PropertyMapper& mapper) {
  mapper.map_declared("spring.kafka.listener", container_keys);
}

void map_spring(PropertyMapper& mapper) {
  const Sources& sources = mapper.sources;
  map_retry_topics(mapper);
  // With a prefix, Boot makes a KafkaTransactionManager and gives it to the listener containers.
  map_transactions(mapper, "spring.kafka.producer.transaction-id-prefix",
                   spellings("spring.kafka.properties", "spring.kafka.producer.properties"));
  map_boot_properties(mapper);
  map_boot_deserializers(mapper);
  map_boot_container(mapper);
  mapper.map_declared("spring.kafka.listener", listener_factory);

  std::vector known(container_keys.begin(), container_keys.end());
  known.insert(known.end(), listener_factory.begin(), listener_factory.end());
  mapper.warn_of_ignored("spring.kafka.listener", known);
  mapper.leave_alone("spring.kafka");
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

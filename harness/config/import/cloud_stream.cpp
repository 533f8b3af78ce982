// Maps the properties of one Spring Cloud Stream consumer binding, with the precedence and the
// defaults of KafkaMessageChannelBinder.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/import/transactions.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto general_binding_keys = std::to_array<DeclaredProperty>(
    {{"group", verbatim, "group.name"}, {"error-handler-definition", unmodelled}});

constexpr auto common = std::to_array<DeclaredProperty>({
    {"back-off-initial-interval", duration, "client.backoff"},
    {"back-off-max-interval", duration, "client.backoff_max"},
    {"back-off-multiplier", verbatim, "client.backoff_multiplier"},
    {"batch-mode", listener, "client.listener"},
    {"concurrency", verbatim, "client.concurrency"},
    {"max-attempts", verbatim, "client.max_attempts"},
    {"default-retryable", unmodelled, "", "true"},
    {"retry-template-name", unmodelled},
    {"retryable-exceptions", unmodelled},
    {"auto-startup", irrelevant},
    {"header-mode", irrelevant},
    {"instance-count", irrelevant},
    {"instance-index", irrelevant},
    {"instance-index-list", irrelevant},
    {"multiplex", irrelevant},
    {"partitioned", irrelevant},
    {"use-native-decoding", irrelevant},
});

constexpr auto kafka_binding_keys = std::to_array<DeclaredProperty>({
    {"ack-mode", verbatim, "client.ack_mode"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"start-offset", word, "consumer.auto.offset.reset"},
    {"ack-each-record", irrelevant},
    {"auto-commit-offset", irrelevant},
    {"auto-commit-on-error", unmodelled},
    {"auto-rebalance-enabled", unmodelled, "", "true"},
    {"common-error-handler-bean-name", unmodelled},
    {"reactive-at-most-once", unmodelled, "", "false"},
    {"reactive-auto-commit", unmodelled, "", "false"},
    {"reset-offsets", unmodelled, "", "false"},
    {"transaction-manager", unmodelled},
    {"tx-commit-recovered", unmodelled, "", "true"},
    {"configuration", irrelevant},
    {"converter-bean-name", irrelevant},
    {"destination-is-pattern", irrelevant},
    {"dlq-name", irrelevant},
    {"dlq-partitions", irrelevant},
    {"dlq-producer-properties", irrelevant},
    {"enable-dlq", irrelevant},
    {"idle-event-interval", irrelevant},
    {"standard-headers", irrelevant},
    {"topic", irrelevant},
    {"trusted-packages", irrelevant},
});

// Returns "" if the file leaves it to the only binder on the class path.
std::string binder_of(const Sources& sources, std::string_view binding) {
  const Entry* binder =
      sources.find(fmt::format("spring.cloud.stream.bindings.{}.binder", binding));
  if (binder == nullptr) binder = sources.find("spring.cloud.stream.default.binder");
  if (binder == nullptr) binder = sources.find("spring.cloud.stream.default-binder");
  std::vector<std::string> names;
  return binder == nullptr ? "" : sources.resolved(*binder, names).text;
}

bool reads_kafka(const Sources& sources, std::string_view binding, bool is_named_by_the_user) {
  const std::string binder = binder_of(sources, binding);
  if (!binder.empty()) {
    const Entry* type = sources.find(fmt::format("spring.cloud.stream.binders.{}.type", binder));
    return boost::iequals(type != nullptr ? type->value : binder, "kafka");
  }
  if (is_named_by_the_user) return true;
  // The file's other keys show which binder is on the class path.
  const auto has_keys_for = [&sources](std::string_view name) {
    return sources.has_keys_below(fmt::format("spring.cloud.stream.{}", name));
  };
  if (has_keys_for("kafka.binder") || has_keys_for("kafka.bindings")) return true;
  return std::ranges::none_of(spellings("kafka.streams", "rabbit", "kinesis", "pulsar", "rocketmq",
                                        "gcp", "solace", "eventhubs", "servicebus"),
                              has_keys_for);
}

// Spring Cloud Stream retries a record in the listener's thread, without polling. With
// max-attempts=1 or a batch listener, it leaves retries to the listener container's error handler.
// In a transaction it sets no error handler, and retries after the rollback.
void derive_error_policy(PropertyMapper& mapper, bool dead_letters, bool in_transactions) {
  const auto is = [&mapper](std::string_view setting, std::string_view text) {
    const ImportedSetting* mapped = mapper.import.find(setting);
    return mapped != nullptr && mapped->value.text == text;
  };
  dead_letters ? mapper.set_implied("client.on_exhausted", "dead-letter")
               : mapper.set_default("client.on_exhausted", "skip");
  if (is("client.listener", "batch") && is("client.ack_mode", "record"))
    mapper.set_implied("client.ack_mode", "batch");
  if (in_transactions) mapper.set_implied("client.error_handler_in_transaction", "false");
  if (is("client.listener", "batch") ||
      (is("client.max_attempts", "1") && !dead_letters && !in_transactions)) {
    std::erase_if(mapper.import.settings, [](const ImportedSetting& setting) {
      return setting.name == "client.max_attempts" || setting.name.starts_with("client.backoff");
    });
    mapper.set_default("client.max_attempts", "10");
    mapper.set_default("client.backoff", "0s");
    return;
  }
  for (const auto& [setting, value] : {std::pair{"client.max_attempts", "3"},
                                       {"client.backoff", "1s"},
                                       {"client.backoff_multiplier", "2"},
                                       {"client.backoff_max", "10s"},
                                       {"client.retry", "in-line"}}) {
    if (mapper.import.find(setting) == nullptr) mapper.set_default(setting, value);
  }
}

// Spring Boot's own producer settings win over the binder's required-acks, and its maps over those.
void map_binders_producers(PropertyMapper& mapper) {
  const std::string root = "spring.cloud.stream.kafka.";
  const Entry* acks = mapper.sources.find(root + "binder.required-acks");
  if (acks != nullptr && mapper.import.find("producer.acks") == nullptr)
    mapper.map_entry(*acks, {"required-acks", verbatim, "producer.acks"});
  for (const char* map :
       {"binder.configuration", "binder.producer-properties", "default.producer.configuration"})
    map_producer_properties(mapper, root + map);
  mapper.warn_of_misspelt_producer_properties(root + "binder.producer-properties");

  std::vector<std::string> producers;
  for (const char* prefix :
       {"spring.cloud.stream.bindings", "spring.cloud.stream.kafka.bindings"}) {
    for (const std::string& name : mapper.sources.names_below(prefix)) {
      const std::string own = fmt::format("{}bindings.{}.producer", root, name);
      if (boost::contains(name, "-out-") || name == "output" || mapper.sources.has_keys_below(own))
        producers.push_back(own + ".configuration");
    }
  }
  const std::string dead_letters = fmt::format(
      "{}bindings.{}.consumer.dlq-producer-properties.configuration", root, mapper.import.binding);
  if (mapper.sources.has_keys_below(dead_letters)) producers.push_back(dead_letters);
  map_producers(mapper, producers);
}

void warn_of_the_binders_ignored_keys(PropertyMapper& mapper, const std::string& binding) {
  mapper.warn_of_ignored("spring.cloud.stream.kafka", "binder bindings default streams");
  mapper.warn_of_ignored(
      "spring.cloud.stream.kafka.binder",
      "authorization-exception-retry-interval auto-add-partitions auto-alter-topics "
      "auto-create-topics brokers certificate-store-directory configuration "
      "consider-down-when-any-partition-has-no-leader consumer-properties default-broker-port "
      "enable-observation header-mapper-bean-name headers health-indicator-consumer-group "
      "health-timeout jaas metrics min-partition-count producer-properties replication-factor "
      "required-acks transaction");
  mapper.warn_of_ignored(
      "spring.cloud.stream.bindings." + binding,
      "binder consumer content-type destination error-handler-definition group producer");
  mapper.warn_of_ignored("spring.cloud.stream.kafka.bindings." + binding, "consumer producer");
}

}  // namespace

std::vector<std::string> consumer_bindings(const Sources& sources,
                                           const std::optional<Value>& named) {
  std::vector<std::string> all;
  for (const Entry& entry : sources.entries()) {
    auto rest = key_below("spring.cloud.stream.bindings", entry.key);
    if (!rest) rest = key_below("spring.cloud.stream.kafka.bindings", entry.key);
    if (!rest || all.size() == limits::config_documents) continue;
    const std::string name = rest->substr(0, rest->find('.'));
    const std::string key = canonical_key(rest->substr(name.size()));
    const bool consumes = boost::contains(name, "-in-") || name == "input" || key == "group" ||
                          key.starts_with("consumer.");
    const auto is_the_same = [&name](const std::string& other) {
      return letters_of(other) == letters_of(name);
    };
    if (consumes && !boost::contains(name, "-out-") && std::ranges::none_of(all, is_the_same))
      all.push_back(name);
  }
  std::erase_if(all, [&](const std::string& name) {
    return !reads_kafka(sources, name, named && named->text == name);
  });
  return all;
}

void map_cloud_stream(PropertyMapper& mapper, const std::optional<Value>& binding) {
  const std::string name = mapper.choose_consumer(consumer_bindings(mapper.sources, binding),
                                                  binding, "consumer bindings");
  if (const std::string binder = binder_of(mapper.sources, name); !binder.empty())
    mapper.sources.lift(fmt::format("spring.cloud.stream.binders.{}.environment", binder));
  mapper.leave_alone("spring.cloud.stream.binders");
  mapper.shows_a_consumer |= !name.empty();
  if (mapper.sources.has_keys_below("spring.cloud.stream.kafka.streams")) {
    mapper.import.warnings.push_back(
        mapper.import.path +
        ": this file configures Kafka Streams too, which is not modelled; the binding is taken for "
        "a plain consumer");
  }
  const std::array<std::string, 2> scopes{"default", "bindings." + name};
  const auto general = [](const std::string& scope) { return "spring.cloud.stream." + scope; };
  const auto kafka = [](const std::string& scope) {
    return fmt::format("spring.cloud.stream.kafka.{}.consumer", scope);
  };

  // A binding with a group starts at the earliest offset, and an anonymous one at the latest.
  if (std::ranges::any_of(scopes, [&](const std::string& scope) {
        const Entry* named = mapper.sources.find(general(scope) + ".group");
        return named != nullptr && !named->value.empty();
      })) {
    mapper.set_default("consumer.auto.offset.reset", "earliest");
  } else if (!mapper.is_given("group.name")) {
    mapper.not_understood(
        {{std::make_shared<const std::string>(mapper.import.path), 0,
          general(scopes.back()) + ".group"},
         "the binding has no group, so on every start the consumer joins a new group and skips all "
         "earlier records, which is not simulated"});
  }

  map_boot_properties(mapper);
  map_boot_container(mapper);
  std::vector<std::string> binder_maps{"spring.cloud.stream.kafka.binder.configuration",
                                       "spring.cloud.stream.kafka.binder.consumer-properties"};
  for (const std::string& scope : scopes) binder_maps.push_back(kafka(scope) + ".configuration");
  for (const std::string& prefix : binder_maps) mapper.map_kafka_properties(prefix);
  map_boot_deserializers(mapper, binder_maps);
  map_binders_producers(mapper);

  bool dead_letters = false;
  for (const std::string& scope : scopes) {
    mapper.map_declared(general(scope), general_binding_keys);
    mapper.map_declared(general(scope) + ".consumer", common);
    if (mapper.flag_at(kafka(scope) + ".auto-commit-offset") == false)
      mapper.set_implied("client.ack_mode", "manual");
    if (mapper.flag_at(kafka(scope) + ".ack-each-record") == true)
      mapper.set_implied("client.ack_mode", "record");
    mapper.map_declared(kafka(scope), kafka_binding_keys);
    dead_letters = mapper.flag_at(kafka(scope) + ".enable-dlq").value_or(dead_letters);
    mapper.warn_of_ignored(general(scope) + ".consumer", common);
    mapper.warn_of_ignored(kafka(scope), kafka_binding_keys);
  }
  const bool in_transactions = map_transactions(
      mapper, "spring.cloud.stream.kafka.binder.transaction.transaction-id-prefix",
      spellings("spring.kafka.properties", "spring.kafka.producer.properties",
                "spring.cloud.stream.kafka.binder.configuration",
                "spring.cloud.stream.kafka.binder.producer-properties",
                "spring.cloud.stream.kafka.binder.transaction.producer.configuration"));
  derive_error_policy(mapper, dead_letters, in_transactions);
  const ImportedSetting* automatic = mapper.import.find("consumer.enable.auto.commit");
  if (automatic != nullptr && letters_of(automatic->value.text) == "true" &&
      mapper.import.find("consumer.auto.commit.interval.ms") == nullptr) {
    mapper.set_default("consumer.auto.commit.interval.ms", "100");
  }

  for (const Entry& entry : mapper.sources.entries()) {
    const std::string key = letters_of(entry.key);
    if (key == "springkafkalistenerconcurrency" || key == "springkafkalistenertype" ||
        key == "springkafkaretrytopicenabled") {
      mapper.warn(
          entry,
          "this key applies only to @KafkaListener, so a Spring Cloud Stream binding ignores it");
    }
  }
  warn_of_the_binders_ignored_keys(mapper, name);
  mapper.leave_alone("spring.kafka");
  mapper.leave_alone("spring.cloud.stream");
}

}  // namespace idemsim::harness::config

// Maps the properties of one Spring Cloud Stream consumer binding, with the precedence and the
// defaults of KafkaMessageChannelBinder.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto group = std::to_array<DeclaredProperty>({{"group", verbatim, "group.name"}});

constexpr auto common = std::to_array<DeclaredProperty>({
    {"back-off-initial-interval", duration, "client.backoff"},
    {"back-off-max-interval", duration, "client.backoff_max"},
    {"back-off-multiplier", verbatim, "client.backoff_multiplier"},
    {"batch-mode", listener, "client.listener"},
    {"concurrency", verbatim, "client.concurrency"},
    {"max-attempts", verbatim, "client.max_attempts"},
    {"default-retryable", unmodelled},
    {"retry-template-name", unmodelled},
    {"retryable-exceptions", irrelevant},
    {"auto-startup", irrelevant},
    {"header-mode", irrelevant},
    {"instance-count", irrelevant},
    {"instance-index", irrelevant},
    {"multiplex", irrelevant},
    {"partitioned", irrelevant},
    {"use-native-decoding", irrelevant},
});

constexpr auto kafka_binding_keys = std::to_array<DeclaredProperty>({
    {"ack-mode", verbatim, "client.ack_mode"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"start-offset", verbatim, "consumer.auto.offset.reset"},
    {"ack-each-record", irrelevant},
    {"auto-commit-offset", irrelevant},
    {"auto-commit-on-error", unmodelled},
    {"auto-rebalance-enabled", unmodelled},
    {"common-error-handler-bean-name", unmodelled},
    {"reset-offsets", unmodelled},
    {"transaction-manager", unmodelled},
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
});

std::string chosen_binding(const PropertyMapper& mapper, const std::optional<Value>& named) {
  const std::vector<std::string> all = consumer_bindings(mapper.sources);
  if (named) {
    return all[read_choice(*named, "binding",
                           std::vector<std::string_view>(all.begin(), all.end()))];
  }
  if (all.size() > 1) {
    throw InputError(
        fmt::format("{}: this file has several consumer bindings; choose one with --binding: {}",
                    mapper.import.path, fmt::join(all, ", ")));
  }
  return all.empty() ? "" : all.front();
}

// Spring Cloud Stream retries a record in the listener's thread, without polling. With
// max-attempts=1 or a batch listener, it leaves retries to the listener container's error handler.
void derive_error_policy(PropertyMapper& mapper, bool dead_letters) {
  const auto is = [&mapper](std::string_view setting, std::string_view text) {
    const ImportedSetting* mapped = mapper.import.find(setting);
    return mapped != nullptr && mapped->value.text == text;
  };
  mapper.set_implied("client.on_exhausted", dead_letters ? "dead-letter" : "skip");
  if (is("client.listener", "batch") && is("client.ack_mode", "record"))
    mapper.set_implied("client.ack_mode", "batch");
  if (is("client.listener", "batch") || (is("client.max_attempts", "1") && !dead_letters)) {
    std::erase_if(mapper.import.settings, [](const ImportedSetting& setting) {
      return setting.name == "client.max_attempts" || setting.name.starts_with("client.backoff");
    });
    mapper.set_implied("client.max_attempts", "10");
    mapper.set_implied("client.backoff", "0s");
    return;
  }
  for (const auto& [setting, value] : {std::pair{"client.max_attempts", "3"},
                                       {"client.backoff", "1s"},
                                       {"client.backoff_multiplier", "2"},
                                       {"client.backoff_max", "10s"},
                                       {"client.retry", "in-line"}}) {
    if (mapper.import.find(setting) == nullptr) mapper.set_implied(setting, value);
  }
}

}  // namespace

std::vector<std::string> consumer_bindings(const Sources& sources) {
  std::vector<std::string> all;
  for (const Entry& entry : sources.entries()) {
    auto rest = key_below("spring.cloud.stream.bindings", entry.key);
    if (!rest) rest = key_below("spring.cloud.stream.kafka.bindings", entry.key);
    if (!rest || all.size() == limits::config_documents) continue;
    const std::string name = rest->substr(0, rest->find('.'));
    const std::string key = canonical_key(rest->substr(name.size()));
    const bool consumes = boost::contains(name, "-in-") || name == "input" || key == "group" ||
                          key.starts_with("consumer.");
    if (consumes && !boost::contains(name, "-out-") && std::ranges::count(all, name) == 0)
      all.push_back(name);
  }
  return all;
}

void map_cloud_stream(PropertyMapper& mapper, const std::optional<Value>& binding) {
  const std::string name = mapper.import.binding = chosen_binding(mapper, binding);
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
  } else {
    mapper.import.warnings.push_back(
        mapper.import.path +
        ": the binding has no group, so on every start the consumer joins a new group and skips "
        "all earlier records; the simulation does not model that");
  }

  map_boot_properties(mapper);
  std::vector<std::string> binder_maps{"spring.cloud.stream.kafka.binder.configuration",
                                       "spring.cloud.stream.kafka.binder.consumer-properties"};
  for (const std::string& scope : scopes) binder_maps.push_back(kafka(scope) + ".configuration");
  for (const std::string& prefix : binder_maps) mapper.map_kafka_properties(prefix);
  map_boot_deserializers(mapper, binder_maps);

  bool dead_letters = false;
  for (const std::string& scope : scopes) {
    mapper.map_declared(general(scope), group);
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
  derive_error_policy(mapper, dead_letters);
  const ImportedSetting* automatic = mapper.import.find("consumer.enable.auto.commit");
  if (automatic != nullptr && letters_of(automatic->value.text) == "true" &&
      mapper.import.find("consumer.auto.commit.interval.ms") == nullptr) {
    mapper.set_default("consumer.auto.commit.interval.ms", "100");
  }

  for (const Entry& entry : mapper.sources.entries()) {
    if (key_below("spring.kafka.listener", entry.key))
      mapper.warn(
          entry,
          "this key applies only to @KafkaListener, so a Spring Cloud Stream binding ignores it");
    if (key_below("spring.cloud.stream.kafka.binder.transaction", entry.key))
      mapper.warn(entry, "Kafka transactions are not modelled, so the simulation ignores this key");
    if (key_below("spring.cloud.stream.binders", entry.key) &&
        boost::icontains(entry.key, "consumer"))
      mapper.warn(
          entry,
          "idemsim does not read the environment of a named binder; give this setting with --set");
  }
}

}  // namespace idemsim::harness::config

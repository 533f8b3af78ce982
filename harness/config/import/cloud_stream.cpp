// Spring Cloud Stream's Kafka binder, as KafkaMessageChannelBinder sets up one consumer binding.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

using enum Typed::As;

constexpr auto group = std::to_array<Typed>({{"group", written, "group.name"}});

constexpr auto common = std::to_array<Typed>({
    {"back-off-initial-interval", duration, "client.backoff"},
    {"back-off-max-interval", duration, "client.backoff_max"},
    {"back-off-multiplier", written, "client.backoff_multiplier"},
    {"batch-mode", listener, "client.listener"},
    {"concurrency", written, "client.concurrency"},
    {"max-attempts", written, "client.max_attempts"},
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

constexpr auto of_kafka = std::to_array<Typed>({
    {"ack-mode", written, "client.ack_mode"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"start-offset", written, "consumer.auto.offset.reset"},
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

std::string chosen_binding(const Binder& binder, const std::optional<Value>& named) {
  const std::vector<std::string> all = consumer_bindings(binder.sources);
  if (named) {
    return all[read_choice(*named, "binding",
                           std::vector<std::string_view>(all.begin(), all.end()))];
  }
  if (all.size() > 1) {
    throw InputError(fmt::format("{}: it has several consumers; choose one with --binding: {}",
                                 binder.import.path, fmt::join(all, ", ")));
  }
  return all.empty() ? "" : all.front();
}

// The binder retries where it stands. With one attempt, or a batch, that is left to the container.
void assume_error_policy(Binder& binder, bool dead_letters) {
  const auto is = [&binder](std::string_view setting, std::string_view text) {
    const Imported* bound = binder.import.find(setting);
    return bound != nullptr && bound->value.text == text;
  };
  binder.impose("client.on_exhausted", dead_letters ? "dead-letter" : "skip");
  if (is("client.listener", "batch") && is("client.ack_mode", "record"))
    binder.impose("client.ack_mode", "batch");
  if (is("client.listener", "batch") || (is("client.max_attempts", "1") && !dead_letters)) {
    std::erase_if(binder.import.settings, [](const Imported& setting) {
      return setting.name == "client.max_attempts" || setting.name.starts_with("client.backoff");
    });
    binder.impose("client.max_attempts", "10");
    binder.impose("client.backoff", "0s");
    return;
  }
  for (const auto& [setting, value] : {std::pair{"client.max_attempts", "3"},
                                       {"client.backoff", "1s"},
                                       {"client.backoff_multiplier", "2"},
                                       {"client.backoff_max", "10s"},
                                       {"client.retry", "in-line"}}) {
    if (binder.import.find(setting) == nullptr) binder.impose(setting, value);
  }
}

}  // namespace

std::vector<std::string> consumer_bindings(const Sources& sources) {
  std::vector<std::string> all;
  for (const Entry& entry : sources.entries()) {
    auto rest = below("spring.cloud.stream.bindings", entry.key);
    if (!rest) rest = below("spring.cloud.stream.kafka.bindings", entry.key);
    if (!rest || all.size() == limits::config_documents) continue;
    const std::string name = rest->substr(0, rest->find('.'));
    const std::string key = uniform(rest->substr(name.size()));
    const bool consumes = boost::contains(name, "-in-") || name == "input" || key == "group" ||
                          key.starts_with("consumer.");
    if (consumes && !boost::contains(name, "-out-") && std::ranges::count(all, name) == 0)
      all.push_back(name);
  }
  return all;
}

void bind_cloud_stream(Binder& binder, const std::optional<Value>& binding) {
  const std::string name = binder.import.binding = chosen_binding(binder, binding);
  const std::array<std::string, 2> scopes{"default", "bindings." + name};
  const auto general = [](const std::string& scope) { return "spring.cloud.stream." + scope; };
  const auto kafka = [](const std::string& scope) {
    return fmt::format("spring.cloud.stream.kafka.{}.consumer", scope);
  };

  // A binding with a group starts at the earliest offset, and an anonymous one at the latest.
  if (std::ranges::any_of(scopes, [&](const std::string& scope) {
        const Entry* named = binder.sources.find(general(scope) + ".group");
        return named != nullptr && !named->value.empty();
      })) {
    binder.assume("consumer.auto.offset.reset", "earliest");
  } else {
    binder.import.warnings.push_back(
        binder.import.path +
        ": the binding has no group, so each start joins a new one and skips "
        "what came before; that is not modelled");
  }

  bind_boot(binder);
  binder.bind_map("spring.cloud.stream.kafka.binder.configuration");
  binder.bind_map("spring.cloud.stream.kafka.binder.consumer-properties");
  for (const std::string& scope : scopes) binder.bind_map(kafka(scope) + ".configuration");

  bool dead_letters = false;
  for (const std::string& scope : scopes) {
    binder.bind_typed(general(scope), group);
    binder.bind_typed(general(scope) + ".consumer", common);
    if (binder.flag_at(kafka(scope) + ".auto-commit-offset") == false)
      binder.impose("client.ack_mode", "manual");
    if (binder.flag_at(kafka(scope) + ".ack-each-record") == true)
      binder.impose("client.ack_mode", "record");
    binder.bind_typed(kafka(scope), of_kafka);
    dead_letters = binder.flag_at(kafka(scope) + ".enable-dlq").value_or(dead_letters);
    binder.warn_of_ignored(general(scope) + ".consumer", common);
    binder.warn_of_ignored(kafka(scope), of_kafka);
  }
  assume_error_policy(binder, dead_letters);
  const Imported* automatic = binder.import.find("consumer.enable.auto.commit");
  if (automatic != nullptr && letters_of(automatic->value.text) == "true" &&
      binder.import.find("consumer.auto.commit.interval.ms") == nullptr) {
    binder.assume("consumer.auto.commit.interval.ms", "100");
  }

  for (const Entry& entry : binder.sources.entries()) {
    if (below("spring.kafka.listener", entry.key))
      binder.warn(entry, "this is for @KafkaListener, and a binding ignores it");
    if (below("spring.cloud.stream.kafka.binder.transaction", entry.key))
      binder.warn(entry, "transactions are not modelled");
    if (below("spring.cloud.stream.binders", entry.key) && boost::icontains(entry.key, "consumer"))
      binder.warn(entry, "the environment of a named binder is not read");
  }
}

}  // namespace idemsim::harness::config

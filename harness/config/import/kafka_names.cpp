// Lists the Kafka client properties that are modelled, not modelled, or irrelevant to a verdict.
#include "harness/config/import/kafka_names.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/settings/settings.hpp"

namespace idemsim::harness::config {
namespace {

using Conversion = DeclaredProperty::Conversion;

// The Java client's name for a property, which idemsim uses too, and librdkafka's name for it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> renamed{
    {{"fetch.max.wait.ms", "fetch.wait.max.ms"}, {"request.timeout.ms", "socket.timeout.ms"}}};
constexpr auto only_java = spellings("max.poll.records", "default.api.timeout.ms");
constexpr auto listener_keys = spellings("ack-mode", "ack-count", "ack-time", "concurrency");

// These change when records arrive, or how many at once. The values are the clients' defaults.
constexpr auto timing_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"fetch.min.bytes", "1"},
    {"fetch.max.bytes", "52428800"},
    {"max.partition.fetch.bytes", "1048576"},
    {"fetch.message.max.bytes", "1048576"},
    {"queued.min.messages", "100000"},
    {"queued.max.messages.kbytes", "65536"},
    {"connections.max.idle.ms", "540000 0"},
    {"reconnect.backoff.ms", "50 100"},
    {"reconnect.backoff.max.ms", "1000 10000"},
    {"internal.leave.group.on.close", "true"},
});

// Prefixes of the properties for connections, formats, metrics or the producer. They are ignored
// without a warning.
constexpr auto irrelevant_names = spellings(
    "bootstrap.", "metadata.", "security.", "sasl.", "ssl.", "client.", "key.", "value.", "schema.",
    "basic.auth.", "bearer.auth.", "specific.", "spring.json.", "spring.deserializer.", "metric",
    "socket.", "send.buffer.", "receive.buffer.", "api.version.", "broker.", "statistics.", "log",
    "debug", "check.crcs", "allow.auto.", "auto.register.", "enable.partition.eof", "enable.ssl.",
    "config.providers", "acks", "retries", "linger.", "batch.", "buffer.", "compression.",
    "enable.idempotence", "max.in.flight", "max.block.", "max.request.", "delivery.", "transaction",
    "producer.", "partitioner", "message.", "request.required.acks", "queue.buffering.",
    "apicurio.", "avro.", "json.", "use.latest.", "exclude.internal.topics", "enable.metrics.push",
    "auto.include.jmx", "error_cb", "go.");

bool is_modelled(std::string_view name) {
  return std::ranges::any_of(settings(), [name](const Setting& setting) {
    return setting.section() == "consumer" && setting.key() == name;
  });
}

}  // namespace

std::string_view name_in_client(std::string_view name, bool librdkafka) {
  const auto found =
      std::ranges::find_if(renamed, [name](auto pair) { return pair.first == name; });
  return librdkafka && found != renamed.end() ? found->second : name;
}

std::vector<std::string_view> modelled_properties() {
  std::vector<std::string_view> names{"group.id"};
  for (const Setting& setting : settings()) {
    if (setting.section() == "consumer") names.push_back(setting.key());
  }
  return names;
}

KafkaProperty classify_property(std::string_view name, bool librdkafka) {
  if (name == "group.id") return {Conversion::verbatim, "group.name"};
  for (const auto& [ours, theirs] : renamed) {
    if (librdkafka && name == theirs) return {Conversion::verbatim, setting_named(ours)};
  }
  // In librdkafka, this one is the producer's.
  if (librdkafka && name == "request.timeout.ms") return {Conversion::irrelevant};
  if (librdkafka && name == "auto.commit.enable") return {Conversion::unmodelled, "", "true"};
  if (is_modelled(name)) {
    const bool foreign =
        librdkafka ? name_in_client(name, true) != name || std::ranges::count(only_java, name) > 0
                   : name == "enable.auto.offset.store";
    return foreign ? KafkaProperty{} : KafkaProperty{Conversion::verbatim, setting_named(name)};
  }
  for (const auto& [known, usual] : timing_names) {
    if (name == known) return {Conversion::timing, "", usual};
  }
  // An interceptor can drop or change records.
  if (name == "interceptor.classes") return {Conversion::unmodelled};
  if (std::ranges::any_of(irrelevant_names, [name](auto start) { return name.starts_with(start); }))
    return {Conversion::irrelevant};
  return {};
}

bool only_observe(const std::string& interceptors) {
  std::vector<std::string> classes;
  boost::split(classes, interceptors, boost::is_any_of(","));
  return std::ranges::all_of(classes, [](const std::string& name) {
    return std::ranges::any_of(
        spellings("io.confluent.monitoring.", "io.opentelemetry.", "io.opentracing.",
                  "brave.kafka."),
        [&name](auto package) { return boost::trim_copy(name).starts_with(package); });
  });
}

std::optional<std::string_view> similar_setting(std::string_view key) {
  const std::string letters = letters_of(key);
  for (const Setting& setting : settings()) {
    if (setting.section() != "consumer") continue;
    const std::string_view name = setting.key();
    const std::string stem =
        letters_of(name.substr(0, name.size() - (name.ends_with(".ms") ? 3 : 0)));
    if (letters.ends_with(stem) || letters.ends_with(stem + "ms")) return name;
  }
  for (const std::string_view name : listener_keys) {
    if (letters.ends_with(letters_of(name))) return name;
  }
  return std::nullopt;
}

std::string setting_named(std::string_view name) {
  if (is_modelled(name)) return fmt::format("consumer.{}", name);
  return "client." + boost::replace_all_copy(std::string(name), "-", "_");
}

std::string boot_key_of(std::string_view name) {
  return fmt::format("spring.kafka.{}.{}", is_modelled(name) ? "consumer.properties" : "listener",
                     name);
}

}  // namespace idemsim::harness::config

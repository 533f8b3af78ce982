// Maps a file that uses Kafka's own property names, for the Java consumer or for librdkafka.
#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness::config {
namespace {

constexpr auto java_only_keys =
    spellings("sasl.jaas.config", "max.poll.records", "fetch.max.wait.ms", "default.api.timeout.ms",
              "ssl.truststore.", "interceptor.classes");

constexpr auto librdkafka_only_keys = spellings(
    "sasl.mechanisms", "sasl.username", "sasl.password", "metadata.broker.list", "queued.",
    "enable.auto.offset.store", "enable.partition.eof", "fetch.wait.max.ms", "socket.timeout.ms",
    "socket.keepalive.enable", "ssl.ca.", "statistics.interval.ms", "api.version.request", "debug",
    "queue.buffering.", "message.timeout.ms", "request.required.acks", "ssl.certificate.", "go.");

// Any section of an INI file can show which client reads it.
bool has_any_key(const Sources& sources, Words prefixes) {
  const auto has_a_prefix = [prefixes](const Entry& entry) {
    std::string_view key = entry.key;
    if (key.starts_with("producer.")) key.remove_prefix(key.find('.') + 1);
    return entry.variable.empty() &&
           std::ranges::any_of(prefixes, [key](auto prefix) { return key.starts_with(prefix); });
  };
  return std::ranges::any_of(sources.entries(), has_a_prefix) ||
         std::ranges::any_of(sources.other_keys, has_a_prefix);
}

std::string value_at(const Sources& sources, std::string_view key) {
  const Entry* entry = sources.find(key);
  return entry == nullptr ? "" : entry->value;
}

// librdkafka is not idempotent unless it is told to be, and lets a delivery time out before its
// request does.
void adjust_librdkafkas_producer(PropertyMapper& mapper) {
  if (mapper.import.find("producer.enable.idempotence") == nullptr)
    mapper.set_default("producer.enable.idempotence", "false");
  const ImportedSetting* delivery = mapper.import.find("producer.delivery.timeout.ms");
  const ImportedSetting* request = mapper.import.find("producer.request.timeout.ms");
  if (delivery == nullptr || delivery->missing || (request != nullptr && request->missing)) return;
  const std::string timeout = delivery->value.text;
  if (parse_boot_duration(timeout) <
      parse_boot_duration(request != nullptr ? request->value.text : "30s"))
    mapper.set_implied("producer.request.timeout.ms", timeout);
}

}  // namespace

// Confluent's client for Python has deserializers too, but only Java's have a package.
Dialect guess_plain_client(PropertyMapper& mapper) {
  const Sources& sources = mapper.sources;
  const std::string assignors = value_at(sources, "partition.assignment.strategy");
  const std::string deserializers =
      value_at(sources, "key.deserializer") + value_at(sources, "value.deserializer");
  const bool librdkafka = has_any_key(sources, librdkafka_only_keys);
  const bool java = has_any_key(sources, java_only_keys) || assignors.starts_with("org.") ||
                    (!deserializers.empty() && !librdkafka);
  const bool has_librdkafkas_values =
      std::ranges::count(spellings("smallest", "largest", "beginning", "end", "error"),
                         value_at(sources, "auto.offset.reset")) > 0 ||
      (!assignors.empty() && !boost::contains(assignors, ".") &&
       boost::to_lower_copy(assignors) == assignors);
  if (!java && (librdkafka || has_librdkafkas_values)) return Dialect::librdkafka;
  if (java == librdkafka) {
    mapper.not_understood(
        {{std::make_shared<const std::string>(mapper.import.path)},
         "this file could be for the Java client or for librdkafka, and Java was assumed (choose "
         "with --dialect java or --dialect librdkafka)"});
  }
  return Dialect::java;
}

void map_plain_client(PropertyMapper& mapper) {
  if (const Entry* streams = mapper.sources.find("application.id");
      streams != nullptr && mapper.sources.find("group.id") == nullptr) {
    streams->refuse(
        "application.id shows that this file configures Kafka Streams, which is not modelled; give "
        "a consumer's configuration file instead");
  }
  for (const Entry& entry : mapper.sources.entries()) {
    if (entry.variable.empty()) mapper.map_kafka_property(entry, entry.key);
  }
  for (const char* prefix : {"", "producer"}) map_producer_properties(mapper, prefix);
  if (mapper.import.dialect == Dialect::librdkafka) adjust_librdkafkas_producer(mapper);
  if (mapper.import.dialect == Dialect::java) map_plain_deserializers(mapper);
  // An interval of 0 stops librdkafka's commit timer, whatever enable.auto.commit says.
  if (const Entry* interval = mapper.sources.find("auto.commit.interval.ms");
      interval != nullptr && mapper.import.dialect == Dialect::librdkafka &&
      mapper.import.find("consumer.auto.commit.interval.ms") == nullptr &&
      mapper.text_of(*interval) == "0")
    mapper.set_derived("consumer.enable.auto.commit", "false", *interval);
  warn_if_the_commit_mode_is_unknown(mapper);
}

void warn_if_the_commit_mode_is_unknown(PropertyMapper& mapper) {
  const ImportedSetting* automatic = mapper.import.find("consumer.enable.auto.commit");
  if (automatic != nullptr && !automatic->missing && !read_bool(automatic->value)) {
    mapper.import.warnings.push_back(automatic->value.place.describe(
        fmt::format("auto-commit is off, and this file does not show how your code commits; {} is "
                    "assumed, unless the scenario or --set client.commit=MODE gives another mode",
                    assumed_commit)));
  }
}

}  // namespace idemsim::harness::config

// A file of Kafka's own names, for the Java consumer or for librdkafka.
#include <algorithm>

#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/format/json/readers.hpp"

namespace idemsim::harness::config {
namespace {

constexpr auto signs_of_java = spellings(
    "key.deserializer", "value.deserializer", "sasl.jaas.config", "max.poll.records",
    "fetch.max.wait.ms", "default.api.timeout.ms", "ssl.truststore.", "interceptor.classes");

constexpr auto signs_of_librdkafka = spellings(
    "sasl.mechanisms", "sasl.username", "sasl.password", "metadata.broker.list", "queued.",
    "enable.auto.offset.store", "enable.partition.eof", "fetch.wait.max.ms", "socket.timeout.ms",
    "socket.keepalive.enable", "ssl.ca.", "statistics.interval.ms", "api.version.request", "debug");

bool shows(const Sources& sources, Words signs) {
  return std::ranges::any_of(sources.entries(), [signs](const Entry& entry) {
    return std::ranges::any_of(signs, [&](auto sign) { return entry.key.starts_with(sign); });
  });
}

}  // namespace

Dialect plain_dialect(Binder& binder) {
  const Entry* assignors = binder.sources.find("partition.assignment.strategy");
  const bool java = shows(binder.sources, signs_of_java) ||
                    (assignors != nullptr && assignors->value.starts_with("org."));
  const bool librdkafka = shows(binder.sources, signs_of_librdkafka);
  if (java == librdkafka) {
    binder.import.warnings.push_back(
        binder.import.path +
        ": this could be for the Java client or for librdkafka, and Java was "
        "assumed; choose with --dialect java or --dialect librdkafka");
  }
  return librdkafka && !java ? Dialect::librdkafka : Dialect::java;
}

void bind_plain(Binder& binder) {
  if (const Entry* streams = binder.sources.find("application.id");
      streams != nullptr && binder.sources.find("group.id") == nullptr) {
    streams->refuse("application.id makes this a Kafka Streams file, which is not modelled");
  }
  for (const Entry& entry : binder.sources.entries()) binder.bind_kafka(entry, entry.key);

  const Imported* automatic = binder.import.find("consumer.enable.auto.commit");
  if (automatic != nullptr && !automatic->missing && !read_bool(automatic->value)) {
    binder.import.warnings.push_back(automatic->value.place.describe(
        fmt::format("the file cannot say how your code commits; unless the scenario or --set "
                    "client.commit=MODE does, {} is assumed",
                    assumed_commit)));
  }
}

}  // namespace idemsim::harness::config

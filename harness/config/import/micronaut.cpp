// Maps the properties of one Micronaut Kafka consumer, with the defaults of @KafkaListener.
#include "harness/config/import/property_mapper.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr auto micronaut_sections = std::to_array<DeclaredProperty>({
    {"consumers", irrelevant},
    {"producers", irrelevant},
    {"streams", irrelevant},
    {"health", irrelevant},
    {"embedded", irrelevant},
    {"enabled", irrelevant},
    {"default-listener-exception-handler", irrelevant},
});

// Micronaut's default exception handler seeks past a record that cannot be deserialized.
void map_micronauts_deserializers(PropertyMapper& mapper, std::span<const std::string> scopes) {
  if (mapper.flag_at(
          "kafka.default-listener-exception-handler.skip-record-on-deserialization-failure") ==
      false)
    map_deserializers_under(mapper, scopes);
}

}  // namespace

// A group's own section replaces kafka.consumers.default, and does not add to it.
void map_micronaut(PropertyMapper& mapper, const std::optional<Value>& consumer) {
  const std::string name =
      mapper.choose_consumer(mapper.sources.names_below("kafka.consumers"), consumer, "consumers");
  const std::array<std::string, 2> scopes{"kafka",
                                          "kafka.consumers." + (name.empty() ? "default" : name)};
  for (const std::string& scope : scopes) mapper.map_kafka_properties(scope, micronaut_sections);
  map_micronauts_deserializers(mapper, scopes);
  map_producer_properties(mapper, "kafka");
  std::vector<std::string> producers = mapper.sources.names_below("kafka.producers");
  for (std::string& producer : producers) producer.insert(0, "kafka.producers.");
  map_producers(mapper, producers);
  mapper.leave_alone("kafka.producers");
  mapper.leave_alone("kafka.consumers");
  mapper.set_default("client.poll_timeout", "100ms");
  mapper.set_default("client.max_attempts", "1");
  mapper.set_default("client.on_exhausted", "move-on");
  mapper.names_the_servers = mapper.sources.has_keys_below("kafka.bootstrap") &&
                             !mapper.sources.has_keys_below("kafka.producers");
  mapper.import.warnings.push_back(
      mapper.import.path +
      ": @KafkaListener's offsetStrategy, offsetReset and errorStrategy are in your code, so their "
      "defaults are assumed. After an error, that default also skips the rest of the poll, which "
      "the simulation does not");
  warn_if_the_commit_mode_is_unknown(mapper);
}

}  // namespace idemsim::harness::config

// Maps the properties of one incoming Kafka channel of Quarkus, with the defaults of SmallRye
// Reactive Messaging's KafkaConnector.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

using enum DeclaredProperty::Conversion;

constexpr std::string_view incoming = "mp.messaging.incoming";

constexpr auto channel_keys = std::to_array<DeclaredProperty>({
    {"partitions", verbatim, "client.concurrency"},
    {"concurrency", verbatim, "client.concurrency"},
    {"poll-timeout", duration, "client.poll_timeout"},
    {"assign-seek", unmodelled},
    {"batch", unmodelled, "", "false"},
    {"broadcast", unmodelled, "", "false"},
    {"consumer-rebalance-listener.name", unmodelled},
    {"graceful-shutdown", unmodelled, "", "true"},
    {"kafka-configuration", unmodelled},
    {"retry", unmodelled, "", "true"},
    {"retry-attempts", unmodelled, "", "-1"},
    {"share-group.enabled", unmodelled, "", "false"},
    {"max-queue-size-factor", timing, "", "2"},
    {"pause-if-no-requests", timing, "", "true"},
    {"requests", timing, "", "128"},
    {"retry-max-wait", timing, "", "30"},
    {"throttled.unprocessed-record-max-age.ms", timing, "", "60000"},
    {"checkpoint", irrelevant},
    {"client-id-prefix", irrelevant},
    {"cloud-events", irrelevant},
    {"commit-strategy", irrelevant},
    {"connector", irrelevant},
    {"dead-letter-queue", irrelevant},
    {"delayed-retry-topic", irrelevant},
    {"enabled", irrelevant},
    {"fail-on-deserialization-failure", irrelevant},
    {"failure-strategy", irrelevant},
    {"health-enabled", irrelevant},
    {"health-readiness-enabled", irrelevant},
    {"health-readiness-timeout", irrelevant},
    {"health-readiness-topic-verification", irrelevant},
    {"health-topic-verification-enabled", irrelevant},
    {"health-topic-verification-readiness-disabled", irrelevant},
    {"health-topic-verification-startup-disabled", irrelevant},
    {"health-topic-verification-timeout", irrelevant},
    {"key-deserialization-failure-handler", irrelevant},
    {"lazy-client", irrelevant},
    {"merge", irrelevant},
    {"ordered", irrelevant},
    {"pattern", irrelevant},
    {"share-group", irrelevant},
    {"throttled.ordered", irrelevant},
    {"tls-configuration-name", irrelevant},
    {"topic", irrelevant},
    {"topics", irrelevant},
    {"tracing-enabled", irrelevant},
    {"value-deserialization-failure-handler", irrelevant},
});

constexpr auto pool_keys = std::to_array<DeclaredProperty>({
    {"max-size", verbatim, "database.pool_size"},
    {"acquisition-timeout", timing, "", "5s"},
    {"transaction-isolation-level", unmodelled, "", "read-committed"},
});

// Quarkus attaches a channel with no connector to the only connector that it has.
std::vector<std::string> kafka_channels(const Sources& sources, std::string_view direction) {
  std::vector<std::string> all = sources.names_below(direction);
  std::erase_if(all, [&](const std::string& name) {
    const Entry* connector = sources.find(fmt::format("{}.{}.connector", direction, name));
    std::vector<std::string> names;
    return connector != nullptr && sources.resolved(*connector, names).text != "smallrye-kafka";
  });
  return all;
}

const Entry* attribute(const PropertyMapper& mapper, std::span<const std::string> scopes,
                       std::string_view name) {
  const Entry* found = nullptr;
  for (const std::string& scope : scopes) {
    if (const Entry* entry = mapper.sources.find(fmt::format("{}.{}", scope, name))) found = entry;
  }
  return found;
}

void map_commit_strategy(PropertyMapper& mapper, const Entry* strategy) {
  const std::optional automatic = mapper.take("consumer.enable.auto.commit");
  const std::optional interval = mapper.take("consumer.auto.commit.interval.ms");
  if (automatic && letters_of(automatic->value.text) == "true") {
    mapper.import.warnings.push_back(automatic->value.place.describe(
        "SmallRye polls ahead of your method, so auto-commit can commit a record that has not "
        "been handled; the simulation commits every record before it is handled"));
    return mapper.set_implied("client.commit", "before-processing");
  }
  if (strategy != nullptr && mapper.text_of(*strategy) != "throttled") {
    if (mapper.text_of(*strategy) == "latest")
      return mapper.set_derived("client.commit", "async-record", *strategy);
    if (mapper.is_given("client.commit")) return;
    strategy->refuse(
        "only the commit strategies throttled and latest are modelled; say how your code commits "
        "with --set client.commit=MODE");
  }
  mapper.set_implied("client.commit", "interval");
  mapper.set_implied("client.commit_on_revoke", "true");
  if (!interval) return mapper.set_implied("client.commit_interval", "5s");
  ImportedSetting& as_a_duration = mapper.import.settings.emplace_back(*interval);
  as_a_duration.name = "client.commit_interval";
  as_a_duration.value.text += "ms";
}

void map_failure_strategy(PropertyMapper& mapper, const Entry* strategy) {
  mapper.set_default("client.max_attempts", "1");
  if (strategy == nullptr) return mapper.set_default("client.on_exhausted", "stop");
  const std::string name = mapper.text_of(*strategy);
  if (name == "delayed-retry-topic")
    mapper.not_understood(*strategy, "SmallRye's retry topics are not modelled, only Spring's");
  for (const auto& [theirs, ours] : {std::pair{"fail", "stop"},
                                     {"ignore", "skip"},
                                     {"dead-letter-queue", "dead-letter"},
                                     {"delayed-retry-topic", "dead-letter"}}) {
    if (name == theirs) return mapper.set_derived("client.on_exhausted", ours, *strategy);
  }
  if (mapper.is_given("client.on_exhausted")) return;
  strategy->refuse(
      "this is not one of SmallRye's own failure strategies; say what it does with --set "
      "client.on_exhausted=ACTION");
}

// SmallRye wraps each deserializer. A failure stops the channel, unless it has a handler or the
// channel is told to pass on a null.
void map_wrapped_deserializers(PropertyMapper& mapper, std::span<const std::string> scopes) {
  map_deserializers_under(mapper, scopes);
  const ImportedSetting* throws = mapper.import.find("client.deserializer_throws");
  if (throws == nullptr || throws->value.text == "false") return;
  const bool is_the_keys = letters_of(throws->value.place.path).ends_with("keydeserializer");
  const Entry* remedy = attribute(mapper, scopes,
                                  is_the_keys ? "key-deserialization-failure-handler"
                                              : "value-deserialization-failure-handler");
  const Entry* fails = attribute(mapper, scopes, "fail-on-deserialization-failure");
  if (fails != nullptr && is_the_same_value(mapper.text_of(*fails), "false")) remedy = fails;
  if (remedy != nullptr) mapper.set_derived("client.deserializer_throws", "false", *remedy);
}

// SmallRye's producers have acks=1, unless they are given another value or are transactional.
void map_outgoing_channels(PropertyMapper& mapper, std::span<const std::string> scopes) {
  constexpr std::string_view outgoing = "mp.messaging.outgoing";
  std::vector<std::string> producers = kafka_channels(mapper.sources, outgoing);
  for (std::string& name : producers) name = fmt::format("{}.{}", outgoing, name);
  const ImportedSetting* exhausted = mapper.import.find("client.on_exhausted");
  if (exhausted != nullptr && exhausted->value.text == "dead-letter")
    producers.push_back(scopes.back() + ".dead-letter-queue");
  if (producers.empty()) return;
  if (attribute(mapper, producers, "transactional.id") == nullptr &&
      attribute(mapper, producers, "enable.idempotence") == nullptr)
    mapper.set_default("producer.acks", "1");
  for (const std::string& scope : scopes.first(2)) map_producer_properties(mapper, scope);
  map_producers(mapper, producers);
}

// These have keys below them too, so they are not among the declared ones.
void note_other_ways_to_consume(PropertyMapper& mapper, std::span<const std::string> scopes) {
  for (const std::string_view name : spellings("ordered", "throttled.ordered", "share-group")) {
    if (const Entry* entry = attribute(mapper, scopes, name))
      mapper.map_entry(*entry, {name, unmodelled, "", "false"});
  }
}

}  // namespace

void map_quarkus(PropertyMapper& mapper, const std::optional<Value>& channel) {
  const std::vector<std::string> channels = kafka_channels(mapper.sources, incoming);
  if (channels.empty() && mapper.sources.has_keys_below("mp.messaging"))
    throw InputError(mapper.import.path +
                     ": this file configures no incoming channel that reads Kafka");
  const std::string name = mapper.choose_consumer(channels, channel, "incoming channels");
  const std::array<std::string, 3> scopes{"kafka", "mp.messaging.connector.smallrye-kafka",
                                          fmt::format("{}.{}", incoming, name)};
  const auto connector_scopes = std::span(scopes).subspan(1);

  for (const std::string& scope : connector_scopes) mapper.map_declared(scope, channel_keys);
  for (const std::string& scope : scopes) mapper.map_kafka_properties(scope, channel_keys);
  note_other_ways_to_consume(mapper, connector_scopes);
  map_wrapped_deserializers(mapper, scopes);
  map_commit_strategy(mapper, attribute(mapper, connector_scopes, "commit-strategy"));
  map_failure_strategy(mapper, attribute(mapper, connector_scopes, "failure-strategy"));
  map_outgoing_channels(mapper, scopes);
  mapper.map_declared("quarkus.datasource.jdbc", pool_keys);
  mapper.leave_alone("mp.messaging");
  mapper.shows_a_consumer |= !channels.empty();

  const Entry* database = mapper.sources.find("quarkus.datasource.db-kind");
  if (database != nullptr && !boost::icontains(database->value, "postgres") &&
      database->value != "pg" && database->value != "pgsql")
    mapper.not_understood(*database, another_database);
  mapper.import.warnings.push_back(
      mapper.import.path +
      ": the channel is simulated as a Java consumer that handles one record at a time between its "
      "polls; SmallRye polls in a thread of its own, and @Retry and @Acknowledgment are in your "
      "code");
}

}  // namespace idemsim::harness::config

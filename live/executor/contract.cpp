#include "live/executor/contract.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/spec/names.hpp"
#include "harness/spec/pipeline.hpp"

namespace idemsim::live {
namespace {

using namespace std::chrono_literals;
using harness::name_of;
using kafka::ClientKind;

std::string text(std::string_view word) { return std::string(word); }
std::string text(bool flag) { return flag ? "true" : "false"; }
std::string text(int count) { return std::to_string(count); }
std::string text(Duration duration) { return std::to_string(duration / 1ms); }
std::string text(Timeout timeout) { return text(timeout.value_or(0s)); }

std::string assignor_of(const kafka::Settings& settings) {
  const std::size_t place = index(settings.consumer.assignor);
  if (settings.client.kind == ClientKind::librdkafka)
    return text(
        harness::spellings("range", "roundrobin", "sticky", "cooperative-sticky").at(place));
  return fmt::format(
      "org.apache.kafka.clients.consumer.{}Assignor",
      harness::spellings("Range", "RoundRobin", "Sticky", "CooperativeSticky").at(place));
}

// Only the properties that differ from the Java client's defaults are passed on, so that the
// consumer keeps its own values for the others.
EnvironmentVariables kafka_properties(const kafka::Settings& settings, const std::string& name) {
  using Consumer = kafka::ConsumerSettings;
  const Consumer& consumer = settings.consumer;
  const Consumer defaults;
  const bool java = settings.client.kind != ClientKind::librdkafka;
  EnvironmentVariables all;
  const auto add = [&](const char* key, auto field) {
    if (consumer.*field != defaults.*field) all[key] = text(consumer.*field);
  };
  if (consumer.protocol == kafka::GroupProtocol::consumer) {
    all["group.protocol"] = "consumer";
    all["group.remote.assignor"] =
        consumer.assignor == kafka::Assignor::range ? "range" : "uniform";
  } else {
    add("session.timeout.ms", &Consumer::session_timeout);
    add("heartbeat.interval.ms", &Consumer::heartbeat_interval);
    if (consumer.assignor != defaults.assignor)
      all["partition.assignment.strategy"] = assignor_of(settings);
  }
  add("max.poll.interval.ms", &Consumer::max_poll_interval);
  add("auto.commit.interval.ms", &Consumer::auto_commit_interval);
  add("enable.auto.offset.store", &Consumer::auto_offset_store);
  add(java ? "fetch.max.wait.ms" : "fetch.wait.max.ms", &Consumer::fetch_max_wait);
  add(java ? "request.timeout.ms" : "socket.timeout.ms", &Consumer::request_timeout);
  if (java) {
    add("max.poll.records", &Consumer::max_poll_records);
    add("default.api.timeout.ms", &Consumer::api_timeout);
    add("retry.backoff.ms", &Consumer::retry_backoff);
    add("retry.backoff.max.ms", &Consumer::retry_backoff_max);
  }
  if (consumer.auto_commit || settings.client.kind != ClientKind::spring)
    all["enable.auto.commit"] = text(consumer.auto_commit);
  if (consumer.offset_reset != defaults.offset_reset)
    all["auto.offset.reset"] = name_of(consumer.offset_reset);
  if (java && consumer.isolation != defaults.isolation) all["isolation.level"] = "read_committed";
  if (!java && consumer.isolation == defaults.isolation)
    all["isolation.level"] = "read_uncommitted";
  if (consumer.is_static) all["group.instance.id"] = name;
  return all;
}

std::string spring_variable_for(const std::string& consumer_property) {
  return "SPRING_KAFKA_CONSUMER_PROPERTIES_" +
         boost::to_upper_copy(boost::replace_all_copy(consumer_property, ".", "_"));
}

// A handler of whole batches makes the listener a batch listener, whatever the setting says.
kafka::ListenerKind listener_of(const harness::Scenario& scenario) {
  return harness::pipeline_of(scenario).listeners.front().client.listener;
}

bool has_error_handler_in_transaction(const harness::Scenario& scenario) {
  return harness::pipeline_of(scenario).listeners.front().client.has_error_handler_in_transaction();
}

EnvironmentVariables application_variables(const harness::Scenario& scenario) {
  const kafka::ClientSettings& client = scenario.kafka.client;
  const strategies::Options& options = scenario.strategy.options;
  return {{"STRATEGY", scenario.strategy.name},
          {"STRATEGY_KEY", text(name_of(options.key))},
          {"STRATEGY_PITFALL", text(name_of(options.pitfall))},
          {"STRATEGY_GATEWAY_KEY", text(options.gateway_key)},
          {"STRATEGY_TTL_MS", text(options.ttl)},
          {"STRATEGY_RETRY_AFTER_MS", text(options.retry_after)},
          {"STRATEGY_LOCK_TIMEOUT_MS", text(options.lock_timeout)},
          {"STRATEGY_IDLE_TIMEOUT_MS", text(options.idle_timeout)},
          {"STRATEGY_PARK_AFTER_MS", text(options.park_after)},
          {"CHARGE", text(name_of(scenario.charge))},
          {"CLIENT_KIND", text(name_of(client.kind))},
          {"CLIENT_COMMIT", text(name_of(client.commit))},
          {"CLIENT_COMMIT_INTERVAL_MS", text(client.commit_interval)},
          {"CLIENT_COMMIT_ON_REVOKE", text(client.commit_on_revoke)},
          {"CLIENT_PROCESSING_TIME_MS", text(client.processing_time)},
          {"CLIENT_MAX_ATTEMPTS", text(client.max_attempts.value_or(0))},
          {"CLIENT_BACKOFF_MS", text(client.backoff)},
          {"CLIENT_BACKOFF_MULTIPLIER", fmt::format("{}", client.backoff_multiplier)},
          {"CLIENT_BACKOFF_MAX_MS", text(client.backoff_max)},
          {"CLIENT_LISTENER", text(name_of(listener_of(scenario)))},
          {"CLIENT_RETRY", text(name_of(client.retry))},
          {"CLIENT_COMMITS_FIRST", text(name_of(client.commits_first))},
          {"CLIENT_ERROR_HANDLER_IN_TRANSACTION", text(has_error_handler_in_transaction(scenario))},
          {"CLIENT_STOP_WHEN_FENCED", text(client.stops_when_fenced)},
          {"CLIENT_ON_EXHAUSTED", text(name_of(client.on_exhausted))},
          {"CLIENT_WORKERS", text(client.workers)},
          {"CLIENT_DRAIN_WORKERS", text(client.drain_workers)},
          {"CLIENT_DESERIALIZER_THROWS", text(client.deserializer_throws)},
          {"REDIS_TIMEOUT_MS", text(scenario.redis.timeout)},
          {"DATABASE_TIMEOUT_MS", text(scenario.database.timeout)},
          {"GATEWAY_TIMEOUT_MS", text(scenario.gateway.timeout)}};
}

void add_spring_settings(const harness::Scenario& scenario, EnvironmentVariables& all) {
  const auto add = [&all](const char* name, auto value, auto defaults) {
    if (value != defaults) all[name] = text(value);
  };
  const kafka::ClientSettings& client = scenario.kafka.client;
  const kafka::ClientSettings defaults;
  add("SPRING_KAFKA_LISTENER_ACKMODE", name_of(client.ack_mode), name_of(defaults.ack_mode));
  add("SPRING_KAFKA_LISTENER_ACKCOUNT", client.ack_count, defaults.ack_count);
  add("SPRING_KAFKA_LISTENER_ACKTIME", client.ack_time, defaults.ack_time);
  add("SPRING_KAFKA_LISTENER_POLLTIMEOUT", client.poll_timeout, defaults.poll_timeout);
  add("SPRING_KAFKA_LISTENER_CONCURRENCY", client.concurrency, defaults.concurrency);
  add("SPRING_KAFKA_LISTENER_ASYNCACKS", client.async_acks, defaults.async_acks);
  add("SPRING_KAFKA_LISTENER_TYPE", name_of(listener_of(scenario)), name_of(defaults.listener));
  if (client.shutdown_timeout) {
    add("SPRING_LIFECYCLE_TIMEOUTPERSHUTDOWNPHASE", client.shutdown_timeout,
        defaults.shutdown_timeout);
  }
  const kafka::ProducerSettings& producer = scenario.kafka.producer;
  add("SPRING_KAFKA_PRODUCER_PROPERTIES_REQUEST_TIMEOUT_MS", producer.request_timeout,
      kafka::ProducerSettings().request_timeout);
  add("SPRING_KAFKA_PRODUCER_PROPERTIES_DELIVERY_TIMEOUT_MS", producer.delivery_timeout,
      kafka::ProducerSettings().delivery_timeout);
  add("SPRING_KAFKA_PRODUCER_PROPERTIES_TRANSACTION_TIMEOUT_MS", producer.transaction_timeout,
      kafka::ProducerSettings().transaction_timeout);
  add("SPRING_KAFKA_PRODUCER_PROPERTIES_MAX_BLOCK_MS", producer.max_block,
      kafka::ProducerSettings().max_block);
  add("SPRING_DATA_REDIS_TIMEOUT", scenario.redis.timeout, redis::Settings().timeout);
  const database::Settings& database = scenario.database;
  add("SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE", database.pool_size,
      database::Settings().pool_size);
  add("SPRING_DATASOURCE_HIKARI_CONNECTIONTIMEOUT", database.pool_timeout,
      database::Settings().pool_timeout);
}

}  // namespace

Placeholders addresses_for(const harness::Scenario& scenario, harness::ConsumerId consumer,
                           const ProxyPorts& ports, const DatabaseServer& database) {
  Placeholders all = database.addresses(ports.at("database"));
  all.insert({{"consumer", scenario.consumers[index(consumer)]},
              {"bootstrap_servers", fmt::format("127.0.0.1:{}", ports.at("kafka"))},
              {"redis_host", "127.0.0.1"},
              {"smtp_port", std::to_string(ports.at("smtp"))},
              {"redis_port", std::to_string(ports.at("redis"))},
              {"http_url", fmt::format("http://127.0.0.1:{}", ports.at("http"))}});
  return all;
}

EnvironmentVariables consumer_environment(const harness::Scenario& scenario,
                                          const ServiceFile& service,
                                          const Placeholders& addresses) {
  const std::string& name = addresses.at("consumer");
  const std::string& brokers = addresses.at("bootstrap_servers");
  const std::string& jdbc = addresses.at("jdbc_url");
  const std::string& password = addresses.at("database_password");
  EnvironmentVariables all{
      {"SPRING_KAFKA_BOOTSTRAPSERVERS", brokers},
      {"SPRING_KAFKA_CONSUMER_BOOTSTRAPSERVERS", brokers},
      {"SPRING_KAFKA_PRODUCER_BOOTSTRAPSERVERS", brokers},
      {"SPRING_KAFKA_CONSUMER_GROUPID", scenario.kafka.group},
      {"SPRING_KAFKA_CONSUMER_CLIENTID", name},
      {"SPRING_DATA_REDIS_URL", filled("redis://{redis_host}:{redis_port}", addresses)},
      // The consumers must not compete for an HTTP port, and no inherited proxy or PostgreSQL
      // variable may send their calls to another host.
      {"SERVER_PORT", "0"},
      {"PGHOSTADDR", "127.0.0.1"},
      {"NO_PROXY", "127.0.0.1,localhost"},
      {"no_proxy", "127.0.0.1,localhost"}};
  if (jdbc.empty()) {
    // Spring Boot 4 has renamed the property.
    all["SPRING_DATA_MONGODB_URI"] = all["SPRING_MONGODB_URI"] = addresses.at("database_url");
  } else {
    all.insert({{"SPRING_DATASOURCE_URL", jdbc},
                {"SPRING_DATASOURCE_USERNAME", addresses.at("database_user")},
                {"SPRING_DATASOURCE_PASSWORD", password}});
  }
  if (service.is_a_draft) all.erase("SPRING_KAFKA_CONSUMER_GROUPID");
  add_spring_settings(scenario, all);
  // A restarted consumer has the same id, and so fences the process that it replaces.
  const kafka::ProducerSettings& producer = scenario.kafka.producer;
  const std::string prefix = producer.shared_transactional_id ? "tx-" : name + "-tx-";
  const std::string transactional_id = producer.transactional ? prefix : "";
  if (!transactional_id.empty())
    all["SPRING_KAFKA_PRODUCER_TRANSACTIONIDPREFIX"] = transactional_id;
  std::string lines;
  for (const auto& [key, value] : kafka_properties(scenario.kafka, name)) {
    lines += fmt::format("{}={}\n", key, value);
    all[spring_variable_for(key)] = value;
  }
  EnvironmentVariables own = application_variables(scenario);
  own.insert({{"CONSUMER", name},
              {"BOOTSTRAP_SERVERS", brokers},
              {"GROUP", scenario.kafka.group},
              {"TOPIC", scenario.kafka.topic},
              {"DEAD_LETTER_TOPIC", service.dead_letters_for(scenario)},
              {"TRANSACTIONAL_ID", transactional_id},
              {"KAFKA_PROPERTIES", lines},
              {"REDIS_HOST", addresses.at("redis_host")},
              {"REDIS_PORT", addresses.at("redis_port")},
              {"DATABASE_URL", addresses.at("database_url")},
              {"JDBC_URL", fmt::format("{}&user={}&password={}", jdbc,
                                       addresses.at("database_user"), password)},
              {"GATEWAY_URL", addresses.at("http_url")}});
  for (const auto& [key, value] : own) all["IDEMSIM_" + key] = value;
  for (const auto& [key, value] : service.env) all[key] = filled(value, addresses);
  return all;
}

void remove_classic_settings(EnvironmentVariables& variables) {
  std::string& lines = variables["IDEMSIM_KAFKA_PROPERTIES"];
  for (const std::string key :
       {"session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"}) {
    variables.erase(spring_variable_for(key));
    if (const std::size_t line = lines.find(key + "="); line != lines.npos)
      lines.erase(line, lines.find('\n', line) + 1 - line);
  }
}

std::string record_value(const Payment& payment, std::uint32_t resend_number) {
  if (payment.malformed) return std::string(malformed_prefix) + payment.id;
  return nlohmann::ordered_json({{"payment_id", payment.id},
                                 {"order_id", payment.order_id},
                                 {"event_id", payment.event_id_of(resend_number)},
                                 {"amount", payment.amount}})
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace idemsim::live

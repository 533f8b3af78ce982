#include "studies/verify/changes.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "studies/verify/settings.hpp"

namespace idemsim::studies {

namespace {

bool any_listener(const harness::Scenario& scenario, bool (*test)(const kafka::ClientSettings&)) {
  return test(scenario.kafka.client) ||
         std::ranges::any_of(scenario.applications,
                             [test](const harness::Application& application) {
                               return application.table.empty() && test(application.kafka.client);
                             });
}

bool gives_up(const kafka::ClientSettings& client) {
  return client.max_attempts && client.retry != kafka::Retry::topics;
}
bool has_no_dead_letters(const kafka::ClientSettings& client) {
  return client.on_exhausted != kafka::OnExhausted::dead_letter;
}

void add_changes_of_the_error_policy(const harness::Scenario& scenario,
                                     std::vector<Change>& changes) {
  const kafka::ClientSettings& client = scenario.kafka.client;
  const bool spring = client.kind == kafka::ClientKind::spring;
  // Only Spring knows that a malformed record is not worth retrying.
  if (spring && any_listener(scenario, gives_up)) {
    Change retries{
        {"client.max_attempts=unlimited"},
        "retry a failing record without limit, with a back-off, and dead-letter a malformed one",
        spring_error_handler(
            scenario.kafka.producer.transactional,
            "  var backOff = new ExponentialBackOff(1_000, 2); // No limit on attempts.\n"
            "  backOff.setMaxInterval(60_000);\n")};
    std::ranges::copy(growing_back_off(), std::back_inserter(retries.settings));
    retries.settings.emplace_back("client.on_exhausted=dead-letter");
    if (scenario.kafka.producer.transactional)
      retries.settings.emplace_back("client.error_handler_in_transaction=false");
    changes.push_back(std::move(retries));
  } else if (!spring && !client.max_attempts) {
    changes.push_back({{"client.max_attempts=10"}, "give up on a record after ten attempts"});
  }
  if (any_listener(scenario, has_no_dead_letters)) {
    changes.push_back(
        {{"client.on_exhausted=dead-letter"},
         "publish a record that is given up to a dead-letter topic",
         spring ? "// Give this to the error handler:\nnew DeadLetterPublishingRecoverer(template)"
                : ""});
  }
}

void add_changes_of_the_client(const harness::Scenario& scenario, std::vector<Change>& changes) {
  const kafka::ClientSettings& client = scenario.kafka.client;
  const bool spring = client.kind == kafka::ClientKind::spring;
  const auto in_spring = [spring](const char* property) { return spring ? property : ""; };
  if (spring && scenario.kafka.consumer.auto_commit) {
    changes.push_back({{"consumer.enable.auto.commit=false"},
                       "turn auto-commit off",
                       "spring.kafka.consumer.enable-auto-commit=false"});
  }
  if (!spring && client.commit != kafka::CommitMode::sync_batch) {
    changes.push_back({{"client.commit=sync-batch", "consumer.enable.auto.commit=false"},
                       "commit synchronously after each poll has been handled"});
  }
  if (scenario.kafka.consumer.offset_reset != kafka::OffsetReset::earliest) {
    changes.push_back({{"consumer.auto.offset.reset=earliest"},
                       "read a partition that has no committed offset from its start",
                       in_spring("spring.kafka.consumer.auto-offset-reset=earliest")});
  }
  if (client.deserializer_throws) {
    changes.push_back(
        {{"client.deserializer_throws=false"},
         spring ? "wrap the deserializer in an ErrorHandlingDeserializer"
                : "deserialize each record after poll() has returned it",
         in_spring("spring.kafka.consumer.value-deserializer=\\\n  "
                   "org.springframework.kafka.support.serializer.ErrorHandlingDeserializer\n"
                   "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class=\\\n "
                   " YOUR_PRESENT_DESERIALIZER")});
  }
  if (client.has_workers() && !client.drain_workers) {
    changes.push_back({{"client.drain_workers=true"},
                       "wait for the worker threads at shutdown",
                       in_spring("executor.setWaitForTasksToCompleteOnShutdown(true);\nexecutor."
                                 "setAwaitTerminationSeconds(30);")});
  }
  if (client.has_workers()) {
    Change own_thread{{"client.workers=1"}, "handle records on the consumer's own thread"};
    if (spring) own_thread.settings.emplace_back("client.async_acks=false");
    changes.push_back(std::move(own_thread));
  }
  if (!scenario.kafka.producer.waits_for_replicas)
    changes.push_back(
        {{"producer.acks=all"}, "send with acks=all", in_spring("spring.kafka.producer.acks=all")});
}

void add_changes_of_transactions(const harness::Scenario& scenario, std::vector<Change>& changes) {
  if (!scenario.kafka.producer.transactional) return;
  if (scenario.kafka.producer.shared_transactional_id) {
    changes.push_back({{"producer.shared_transactional_id=false"},
                       "give each instance a transaction-id-prefix of its own",
                       "spring.kafka.producer.transaction-id-prefix=tx-${HOSTNAME}-"});
  }
  if (scenario.kafka.client.has_error_handler_in_transaction()) {
    changes.push_back({{"client.error_handler_in_transaction=false"},
                       "roll the Kafka transaction back before a record is retried",
                       "// In place of the DefaultErrorHandler bean, with its recoverer and its "
                       "back-off:\nnew DefaultAfterRollbackProcessor<>(recoverer, backOff, "
                       "template, true)"});
  }
}

void add_changes_of_other_clients(const harness::Scenario& scenario, std::vector<Change>& changes) {
  if (scenario.gateway.http_retries > 0) {
    changes.push_back({{"gateway.http_retries=0"},
                       "turn off the HTTP client's own retries",
                       "HttpClients.custom().disableAutomaticRetries().build()"});
  }
  if (!scenario.database.timeout) {
    changes.push_back({{"database.timeout=30s"},
                       "set a socket timeout for the database",
                       "spring.datasource.hikari.data-source-properties.socketTimeout=30"});
  }
  if (!scenario.gateway.timeout) {
    changes.push_back({{"gateway.timeout=80s"},
                       "set a timeout for calls to the gateway",
                       "HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(80))"});
  }
  if (!scenario.redis.timeout)
    changes.push_back({{"redis.timeout=60s"},
                       "set a timeout for Redis commands",
                       "spring.data.redis.timeout=60s"});
}

std::string member_in_lua(std::string_view key, std::string_view value) {
  const bool is_bare =
      value == "true" || value == "false" || value.find_first_not_of("0123456789") == value.npos;
  const std::string name =
      key.find('.') == key.npos ? std::string(key) : fmt::format("[\"{}\"]", key);
  return fmt::format("{0} = {1}{2}{1}", name, is_bare ? "" : "\"", value);
}

}  // namespace

// In a Kafka transaction, the container must roll back before it retries.
std::string spring_error_handler(bool is_transactional, std::string_view back_off) {
  if (!is_transactional) {
    return fmt::format(
        "@Bean\nDefaultErrorHandler errorHandler(KafkaTemplate<Object, Object> template) {{\n{}"
        "  return new DefaultErrorHandler(\n"
        "      new DeadLetterPublishingRecoverer(template), backOff);\n}}",
        back_off);
  }
  return fmt::format(
      "@Bean\nAfterRollbackProcessor<Object, Object> afterRollback(\n"
      "    KafkaTemplate<Object, Object> template) {{\n{}"
      "  return new DefaultAfterRollbackProcessor<>(\n"
      "      new DeadLetterPublishingRecoverer(template), backOff,\n      template, true);\n}}",
      back_off);
}

std::vector<Change> changes_of_settings(const harness::Scenario& scenario) {
  std::vector<Change> changes;
  add_changes_of_the_error_policy(scenario, changes);
  add_changes_of_the_client(scenario, changes);
  add_changes_of_transactions(scenario, changes);
  add_changes_of_other_clients(scenario, changes);
  return changes;
}

std::vector<Change> changes_of_options(const harness::Strategy& strategy) {
  const auto takes = [&strategy](std::string_view option) {
    return strategy.built_in != nullptr &&
           std::ranges::count(strategy.built_in->options, option) > 0;
  };
  std::vector<Change> changes;
  if (takes("key") && strategy.options.key != strategies::KeyKind::order_id)
    changes.push_back({{"strategy.key=order-id"}, "deduplicate by the order id"});
  if (takes("pitfall") && strategy.options.pitfall != strategies::Pitfall::none)
    changes.push_back({{"strategy.pitfall=none"}, "use the recipe without its pitfall"});
  return changes;
}

std::string settings_in_lua(std::span<const std::string> settings) {
  std::map<std::string_view, std::vector<std::string>> sections;
  for (const std::string_view setting : settings) {
    const std::size_t dot = setting.find('.');
    const std::size_t equals = setting.find('=');
    sections[setting.substr(0, dot)].push_back(
        member_in_lua(setting.substr(dot + 1, equals - dot - 1), setting.substr(equals + 1)));
  }
  std::vector<std::string> lines;
  lines.reserve(sections.size());
  for (const auto& [section, members] : sections)
    lines.push_back(fmt::format("settings{{{} = {{{}}}}}", section, fmt::join(members, ", ")));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace idemsim::studies

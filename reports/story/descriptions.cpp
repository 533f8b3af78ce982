#include "reports/story/descriptions.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/search/search.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

using harness::CrashWindow;
using harness::name_of;

std::string_view after_last_attempt(kafka::OnExhausted action) {
  switch (action) {
    case kafka::OnExhausted::skip:
      return "skipped";
    case kafka::OnExhausted::dead_letter:
      return "sent to the dead-letter topic";
    case kafka::OnExhausted::stop:
      return "the consumer stops";
    case kafka::OnExhausted::move_on:
      return "left unacknowledged while the consumer moves on";
  }
  unknown_enumerator();
}

std::string timeout_text(std::optional<Duration> timeout) {
  return timeout ? format_duration(*timeout) : "never";
}

std::string back_off_text(const kafka::ClientSettings& client) {
  if (client.backoff_multiplier <= 1)
    return fmt::format("the wait between attempts is {}", format_duration(client.backoff));
  return fmt::format("the wait between attempts grows from {} to {}",
                     format_duration(client.backoff), format_duration(client.backoff_max));
}

}  // namespace

std::vector<std::string> consumer_settings_of(const harness::Scenario& scenario,
                                              const std::optional<Usage>& usage) {
  std::vector<std::string> timeouts;
  const auto add = [&](Service service, std::string_view name, std::optional<Duration> timeout) {
    if (!usage || harness::uses(scenario, *usage, service))
      timeouts.push_back(fmt::format("{} at {}", timeout_text(timeout), name));
  };
  add(Service::redis, "Redis", scenario.redis.timeout);
  add(Service::database, "the database", scenario.database.timeout);
  add(Service::gateway, "the gateway", scenario.gateway.timeout);

  std::vector<std::string> all{client_of(scenario.kafka.client),
                               back_off_text(scenario.kafka.client)};
  if (timeouts.empty()) return all;
  const std::string last = std::move(timeouts.back());
  timeouts.pop_back();
  all.push_back(fmt::format("a call times out after {}{}{}", fmt::join(timeouts, ", "),
                            timeouts.empty() ? "" : " and ", last));
  return all;
}

std::string client_of(const kafka::ClientSettings& client) {
  const std::string commits = client.kind == kafka::ClientKind::spring
                                  ? fmt::format("Spring's ack mode is {}", name_of(client.ack_mode))
                                  : fmt::format("the {} client's commit mode is {}",
                                                name_of(client.kind), name_of(client.commit));
  if (!client.max_attempts) return commits + ", and a failing record is retried without limit";
  return fmt::format("{}, and a failing record is tried {}{}, then {}", commits,
                     *client.max_attempts == 1 ? "once" : counted(*client.max_attempts, "time"),
                     client.retry == kafka::Retry::topics ? " through retry topics" : "",
                     after_last_attempt(client.on_exhausted));
}

std::string merging_bound_text() {
  return "two runs whose states differ only in their latencies and by less than a second in their "
         "timers go on in the same way";
}

std::string retry_bound_text() {
  return fmt::format(
      "a call that is retried gets faults on its first {} attempts and its last; after an earlier "
      "fault, on its first {} and its last, and the calls of one kind after the {} in a delivery "
      "count as retries",
      harness::listed_with_no_fault - 1, harness::listed_after_a_fault - 1,
      fmt::format("first {}", harness::calls_before_a_loop));
}

std::string survived_faults(std::string_view faults) {
  std::string text = boost::algorithm::replace_first_copy(std::string(faults), ",-", " but ");
  return boost::algorithm::replace_all_copy(text, ",-", ", ");
}

std::string faults_without_a_stall(const strategies::Guarantee& guarantee) {
  return survived_faults(guarantee.no_stall) +
         (guarantee.stalls_on_a_declined_card ? "; stalls on a declined card" : "");
}

std::string_view horizon_of(const strategies::Guarantee& guarantee) {
  switch (guarantee.time_limit) {
    case strategies::TimeLimit::none:
      return "";
    case strategies::TimeLimit::ttl:
      return "ttl";
    case strategies::TimeLimit::key_retention:
      return "key retention";
  }
  unknown_enumerator();
}

std::string label_of(const CrashWindow& window) {
  return fmt::format("{} {}{}", harness::name_of(window.phase), harness::name_of(window.operation),
                     window.ordinal > 0 ? fmt::format(" {}", window.ordinal + 1) : "");
}

}  // namespace idemsim::reports

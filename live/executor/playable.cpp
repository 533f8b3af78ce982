#include "live/executor/playable.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::live {
namespace {

using harness::Action;

constexpr std::uint32_t most_orders = 10'000;
constexpr std::size_t most_consumers = 16;

std::string_view obstacle_to(const harness::Step& step) {
  const Operation operation = step.when.value_or(harness::Trigger()).operation;
  if (step.when && operation == Operation::produce) return "the producer has no proxy";
  switch (step.action) {
    case Action::vanish:
    case Action::restart:
    case Action::failover:
    case Action::crash_broker:
    case Action::expire_offsets:
    case Action::replay_dead_letters:
      return "that action is only simulated";
    case Action::lose_data:
      if (step.service == Service::gateway || (step.service == Service::redis && !step.last))
        return "";
      return "only the gateway, and all of Redis, can lose data";
    case Action::outage:
      return step.service == Service::kafka && step.mode == sim::Outage::read_only
                 ? "Kafka cannot be made read-only"
                 : "";
    case Action::fail:
      if (operation == Operation::fetch || operation == Operation::offset_fetch ||
          operation == Operation::dead_letter)
        return "that call can be dropped, delayed or reset, but not failed";
      return is_handler_operation(operation) && ErrorKind{step.error} == ErrorKind::server_error
                 ? "a stored server error is only simulated"
                 : "";
    default:
      return "";
  }
}

std::string obstacle_in(const harness::Scenario& scenario) {
  const kafka::BrokerSettings& broker = scenario.kafka.broker;
  const kafka::BrokerSettings usual;
  if (scenario.strategy.has_relay()) return "a strategy with a relay";
  if (broker.count > 1) return "broker.count above 1";
  if (broker.log_retention != usual.log_retention ||
      broker.offsets_retention != usual.offsets_retention)
    return "a change to Kafka's retentions";
  if (scenario.database.iops) return "database.iops";
  if (scenario.database.retention) return "database.retention";
  if (scenario.workload.size() > most_orders)
    return fmt::format("more than the limit of {} orders", most_orders);
  if (scenario.consumers.size() > most_consumers)
    return fmt::format("more than the limit of {} consumers", most_consumers);
  return "";
}

}  // namespace

void require_playable(const harness::Scenario& scenario, const std::string& source,
                      Duration time_limit) {
  if (const std::string obstacle = obstacle_in(scenario); !obstacle.empty())
    throw InputError(fmt::format("{}: {} cannot be played live", source, obstacle));
  Time end;
  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place)
    end = std::max(end, scenario.workload.time_of(PaymentId{place}));
  for (std::uint32_t place = 0; place < scenario.script.size(); ++place) {
    const harness::Step& step = scenario.script[place];
    if (const std::string_view obstacle = obstacle_to(step); !obstacle.empty()) {
      throw InputError(fmt::format("{}: {} cannot be played live: {}", source,
                                   reports::describe_step(scenario, place), obstacle));
    }
    const Duration restart =
        step.action == Action::crash ? step.restart_after.value_or(Duration()) : Duration();
    end = std::max(end, step.at + step.wait + step.duration + restart);
  }
  if (end.time_since_epoch() <= time_limit) return;
  throw InputError(fmt::format("{}: it lasts at least {}, and the --time-limit is {}", source,
                               format_duration(end.time_since_epoch()),
                               format_duration(time_limit)));
}

}  // namespace idemsim::live

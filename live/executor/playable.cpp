#include "live/executor/playable.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/input_error.hpp"
#include "harness/spec/pipeline.hpp"
#include "reports/story/narrator.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::live {
namespace {

using harness::Action;

constexpr std::uint32_t most_live_orders = 10'000;
constexpr std::size_t most_consumers = 16;
constexpr int most_brokers = 3;

// Why the step cannot be played on real servers, or nothing if it can.
std::string_view obstacle_to(const harness::Step& step) {
  const Operation operation = step.when.value_or(harness::Trigger()).operation;
  if (step.when && info_of(operation).caller == Caller::producer)
    return "the producer talks to the broker directly, so no fault can strike its calls";
  if (step.when && !info_of(operation).is_known_to_proxies)
    return "the proxies do not tell that call from others of its server";
  if (!info_of(step.action).playable_live) return "that action is only simulated";

  // These three actions can be played, but not with every argument.
  if (step.action == Action::lose_data) {
    const bool all_of_redis = step.service == Service::redis && !step.last;
    if (step.service != Service::gateway && !all_of_redis)
      return "only the gateway can lose its keys, and Redis all of its data";
  }
  if (step.action == Action::outage && step.service == Service::kafka &&
      step.mode == sim::Outage::read_only) {
    return "Kafka cannot be made read-only";
  }
  if (step.action == Action::fail &&
      (operation == Operation::fetch || operation == Operation::offset_fetch))
    return "that call can be dropped, delayed or reset, but not failed";
  return "";
}

// The same for the topics, effects and handlers that the scenario adds to its one listener.
std::string_view obstacle_in_pipeline(const harness::Scenario& scenario) {
  const harness::Pipeline pipeline = harness::pipeline_of(scenario);
  if (pipeline.any(&strategies::Program::has_invariants) || pipeline.longest_period() > Duration())
    return "a strategy with invariants or jobs, which are only simulated";
  if (std::ranges::count(pipeline.effects, "", &ExpectedEffect::topic) > 0)
    return "an effect other than a record in a topic";
  if (std::ranges::count(pipeline.topics, scenario.kafka.partitions,
                         &kafka::TopicSettings::partitions) < std::ssize(pipeline.topics))
    return "topics with different numbers of partitions";
  if (pipeline.listeners.size() > 1 && scenario.kafka.broker.count > 1)
    return "retry topics on several brokers, because their groups would share one coordinator";
  return "";
}

// Why the scenario's world cannot be set up with real servers, or nothing if it can.
std::string obstacle_in(const harness::Scenario& scenario) {
  const kafka::BrokerSettings& broker = scenario.kafka.broker;
  const kafka::BrokerSettings usual;
  if (scenario.strategy.has_relay()) {
    return fmt::format("the {} strategy, because it does not start the outbox relay",
                       scenario.strategy.name);
  }
  if (!scenario.applications.empty() || scenario.charge == ChargeKind::none)
    return "further applications, or a scenario without a charge";
  if (!scenario.kafka.producer.waits_for_replicas) return "acks=1, which is only simulated";
  if (broker.count > most_brokers)
    return fmt::format("more than the limit of {} brokers", most_brokers);
  if (broker.log_retention != usual.log_retention ||
      broker.offsets_retention != usual.offsets_retention)
    return "a change to Kafka's retentions, which are only simulated";
  if (scenario.database.iops) return "database.iops, which is only simulated";
  if (scenario.database.retention) return "database.retention, which is only simulated";
  if (scenario.workload.size() > most_live_orders)
    return fmt::format("more than the limit of {} orders", most_live_orders);
  if (scenario.consumers.size() > most_consumers)
    return fmt::format("more than the limit of {} consumers", most_consumers);
  return std::string(obstacle_in_pipeline(scenario));
}

}  // namespace

bool is_playable(const harness::Step& step) { return obstacle_to(step).empty(); }

harness::FaultSet playable_faults() {
  return harness::fault_kinds_where([](harness::FaultKind kind) {
    return !changes_the_topic(kind.action) &&
           obstacle_to({.action = kind.action, .service = kind.service.value_or(Service::kafka)})
               .empty();
  });
}

void require_playable(const harness::Scenario& scenario, const std::string& source) {
  if (const std::string obstacle = obstacle_in(scenario); !obstacle.empty())
    throw InputError(fmt::format("{}: `live` cannot run {}", source, obstacle));
  for (std::uint32_t place = 0; place < scenario.script.size(); ++place) {
    if (const std::string_view obstacle = obstacle_to(scenario.script[place]); !obstacle.empty()) {
      throw InputError(fmt::format("{}: `live` cannot play {}: {}", source,
                                   reports::describe_step(scenario, place), obstacle));
    }
  }
}

void require_short_enough(const harness::Scenario& scenario, const std::string& source,
                          Duration time_limit) {
  Time end;
  for (std::uint32_t place = 0; place < scenario.workload.size(); ++place)
    end = std::max(end, scenario.workload.time_of(PaymentId{place}));
  for (const harness::Step& step : scenario.script) {
    const Duration restart =
        step.action == Action::crash ? step.restart_after.value_or(Duration()) : Duration();
    end = std::max(end, step.at + step.wait + step.duration + restart);
  }
  if (end.time_since_epoch() <= time_limit) return;
  throw InputError(
      fmt::format("{}: in real time the scenario lasts at least {}, which is longer than the "
                  "--time-limit of {}",
                  source, format_duration(end.time_since_epoch()), format_duration(time_limit)));
}

}  // namespace idemsim::live

#include "tests/conformance/generated/outcomes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/spec/names.hpp"
#include "live/executor/simulation.hpp"
#include "tests/conformance/generated/draws.hpp"
#include "tests/conformance/generated/scripts.hpp"

namespace idemsim::conformance {
namespace {

using namespace std::chrono_literals;

// From the launch of a process until it talks to Kafka, on an idle machine and on a busy one.
sim::Latency draw_start_up(Draws& draws, kafka::ClientKind kind) {
  const bool is_busy = draws.one_in(2);
  if (kind == kafka::ClientKind::librdkafka)
    return sim::Latency::uniform(10ms, is_busy ? 500ms : 50ms);
  // Even a plain Java consumer has taken 24 s, on two cores that were also compiling.
  if (kind == kafka::ClientKind::java)
    return sim::Latency::uniform(500ms, is_busy ? draws.one_of<Duration>({6s, 24s}) : 1s);
  return sim::Latency::uniform(2s, is_busy ? 30s : 4s);
}

void vary_step(Draws& draws, harness::Step& step) {
  if (step.duration > 0s) step.duration += draws.between(0s, 100ms);
  if (step.action == harness::Action::pause) step.timeout_wins = draws.one_in(2);
  // SIGTERM reaches the consumer only through a shutdown hook, or at its next look at a flag.
  const bool sends_sigterm =
      step.action == harness::Action::stop || info_of(step.action).target == harness::Target::group;
  if (sends_sigterm && !draws.one_in(4))
    step.wait += draws.between(0s, draws.one_in(2) ? 20ms : 300ms);
  if (step.action == harness::Action::crash_broker) step.duration += draws.between(3s, 25s);
}

// On a busy machine an order has taken 700 ms to reach its consumer, and the next one no time.
void delay_some_orders(Draws& draws, std::vector<Payment>& orders) {
  Time previous;
  for (Payment& order : orders) {
    if (draws.one_in(2)) order.at += draws.between(0s, 700ms);
    previous = order.at = std::max(order.at, previous);
  }
}

// A lone broker that restarts loads its groups, and so starts their sessions, some seconds before
// it lets clients in.
void delay_the_brokers_return(Draws& draws, std::vector<harness::Step>& script) {
  const auto crash =
      std::ranges::find(script, harness::Action::crash_broker, &harness::Step::action);
  if (crash == script.end()) return;
  script.push_back({.when = crash->when,
                    .action = harness::Action::outage,
                    .duration = crash->duration + draws.between(0s, 10s),
                    .service = Service::kafka});
}

// A real poll returns its partitions in either order, and so do some assignors. The same world with
// its two partitions exchanged, and its two members too, has the other order.
harness::Scenario mirrored(harness::Scenario scenario) {
  for (Payment& order : scenario.workload.listed)
    order.partition = Partition{1 - static_cast<int>(*order.partition)};
  const auto exchange = [&scenario](std::optional<harness::ConsumerId>& consumer) {
    if (scenario.members == 2 && consumer && index(*consumer) < 2)
      consumer = static_cast<harness::ConsumerId>(1 - index(*consumer));
  };
  for (harness::Step& step : scenario.script) {
    exchange(step.consumer);
    if (step.when) exchange(step.when->consumer);
  }
  return scenario;
}

live::EndState simulate_with_timing(const harness::Scenario& scenario, std::uint32_t number) {
  // A deploy takes the members in order, and in a cluster each partition has its own broker.
  const bool deploys =
      std::ranges::count(scenario.script, harness::Action::deploy, &harness::Step::action) > 0;
  const bool can_be_mirrored = scenario.kafka.partitions == 2 && scenario.kafka.broker.count == 1 &&
                               (scenario.members == 1 || !deploys);
  if (number % 2 == 0 || !can_be_mirrored) return live::simulate(with_timing(scenario, number));
  live::EndState state = live::simulate(with_timing(mirrored(scenario), number));
  std::ranges::reverse(state.offsets);
  return state;
}

}  // namespace

std::string outcome_text(const live::EndState& state) {
  const harness::RunResult& result = state.result;
  std::vector<std::string> fates;
  for (std::size_t fate = 0; fate < harness::fate_count; ++fate) {
    if (result.fates.at(fate) == 0) continue;
    fates.push_back(fmt::format("{} {}", result.fates.at(fate),
                                harness::name_of(static_cast<harness::Fate>(fate))));
  }
  std::vector<std::string> offsets(state.offsets.size(), "none");
  for (std::size_t partition = 0; partition < offsets.size(); ++partition) {
    if (const auto offset = state.offsets[partition])
      offsets[partition] = std::to_string(static_cast<std::int64_t>(*offset));
  }
  const std::string verdict =
      result.findings.empty()
          ? std::string(harness::name_of(result.verdict))
          : fmt::format("{}", fmt::join(harness::names_of(result.violations()), ", "));
  const std::string outputs =
      state.outputs.empty() ? "" : fmt::format("; outputs {}", fmt::join(state.outputs, ", "));
  return fmt::format("{}; {}; charges {}; dead letters {}; offsets {}{}{}", verdict,
                     fmt::join(fates, ", "), fmt::join(state.charges, ", "),
                     result.metrics.at_end.dead_letters, fmt::join(offsets, ", "), outputs,
                     state.had_an_outdated_commit ? "; an outdated commit was refused" : "");
}

harness::Scenario with_timing(harness::Scenario scenario, std::uint32_t number) {
  if (number == 0) return scenario;
  Draws draws(number);
  scenario.seed += number;

  // The real consumers have been running for a while, so their timers are at any point of a cycle.
  Duration later = draws.between(0s, 14s);
  const auto longest_gap = draws.one_of<Duration>({3ms, 20ms, 100ms});
  for (Payment& order : scenario.workload.listed) {
    later += draws.one_in(2) ? draws.between(0s, longest_gap) : 0s;
    order.at += later;
  }
  if (draws.one_in(2)) {
    const auto busy = sim::Latency::uniform(500us, 30ms);
    scenario.kafka.broker.latency = scenario.redis.latency = scenario.database.latency = busy;
    scenario.kafka.client.processing_time += draws.between(0s, draws.one_in(4) ? 500ms : 30ms);
    if (draws.one_in(4)) delay_some_orders(draws, scenario.workload.listed);
  }
  scenario.kafka.client.start_up_time = draw_start_up(draws, scenario.kafka.client.kind);
  // On real servers, the time that a consumer takes to start does not count towards a stall.
  scenario.deadline += scenario.kafka.client.start_up_time.high();
  for (harness::Step& step : scenario.script) vary_step(draws, step);
  if (scenario.kafka.broker.count == 1 && draws.one_in(2))
    delay_the_brokers_return(draws, scenario.script);
  return scenario;
}

std::map<std::string, std::uint32_t> possible_outcomes(const harness::Scenario& scenario,
                                                       const std::string& sought) {
  std::map<std::string, std::uint32_t> outcomes;
  // A simulated day takes as long as a thousand short scripts.
  const std::uint32_t share = is_long(scenario) ? 50 : 1;
  for (std::uint32_t number = 0; number * share < (outcomes.contains(sought) ? 400U : 10'000U);
       ++number)
    ++outcomes[outcome_text(simulate_with_timing(scenario, number))];
  return outcomes;
}

}  // namespace idemsim::conformance

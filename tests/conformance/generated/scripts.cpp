#include "tests/conformance/generated/scripts.hpp"

#include <map>

#include <fmt/format.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/search/placement.hpp"
#include "live/executor/playable.hpp"
#include "live/service/order_ids.hpp"
#include "tests/conformance/generated/draws.hpp"

namespace idemsim::conformance {
namespace {

using namespace std::chrono_literals;
using harness::Action;

constexpr Duration longest_fault = 12s;

Workload draw_orders(Draws& draws, const harness::Scenario& world, std::uint32_t number) {
  Workload workload;
  Time at(200ms);
  // Instances with one transactional.id notice each other only when they take turns.
  const bool takes_turns = world.kafka.producer.shared_transactional_id;
  const std::uint64_t count = takes_turns ? most_orders : 1 + draws.below(most_orders);
  for (std::uint32_t place = 0; place < count; ++place) {
    Payment order = live::fresh_order(number * most_orders + place);
    order.partition = static_cast<Partition>(
        takes_turns ? place % 2 : draws.below(index(world.kafka.partitions)));
    order.at = at;
    order.malformed = place > 0 && draws.one_in(world.kafka.client.deserializer_throws ? 6 : 12);
    workload.listed.push_back(std::move(order));
    at += draws.one_of<Duration>({0s, 0s, 600ms, 2500ms});
  }
  return workload;
}

// A search's defaults for these would keep the real servers waiting for minutes.
void shorten_waits(Draws& draws, harness::Step& step) {
  if (step.action == Action::crash) step.restart_after = draws.one_of<Duration>({100ms, 6s});
  if (step.action != Action::deploy) return;
  step.every = 4s;
  step.grace = draws.one_of<Duration>({1s, 8s});
  step.restart_after = 100ms;
}

// Some faults would almost never come up by chance, so a script may aim at them.
enum class Aim : std::uint8_t {
  anything,
  broker_crash,
  commit_during_a_rebalance,
  lock_held_for_every_attempt
};

Aim draw_aim(Draws& draws, const harness::Scenario& world, const Usage& usage) {
  const bool may_give_up_on_a_lock =
      world.kafka.client.max_attempts && usage.operations[index(Operation::db_commit)];
  if (may_give_up_on_a_lock && draws.one_in(3)) return Aim::lock_held_for_every_attempt;
  if (world.kafka.broker.count > 1 && draws.one_in(2)) return Aim::broker_crash;
  return draws.one_in(5) ? Aim::commit_during_a_rebalance : Aim::anything;
}

bool serves(Aim aim, const harness::Step& step, const std::vector<harness::Step>& earlier) {
  if (aim == Aim::broker_crash) return earlier.empty() && step.action == Action::crash_broker;
  if (aim == Aim::lock_held_for_every_attempt) {
    return earlier.empty() && step.action == Action::delay && step.duration > 9s &&
           (step.when->operation == Operation::db_update ||
            step.when->operation == Operation::db_commit) &&
           step.when->phase == sim::Phase::before;
  }
  if (aim != Aim::commit_during_a_rebalance) return false;
  if (earlier.empty()) {
    return step.action == Action::delay &&
           (step.when->operation == Operation::offset_commit ||
            step.when->operation == Operation::txn_offset_commit) &&
           step.when->phase == sim::Phase::before;
  }
  const bool changes_the_members =
      step.action == Action::start || step.action == Action::stop || step.action == Action::crash;
  return earlier.size() == 1 && step.when == earlier.front().when && step.consumer &&
         changes_the_members;
}

// Every action is equally likely, however many lengths and services it has.
std::optional<harness::Step> draw_step(Draws& draws, Aim aim, const harness::FaultPlacer& placer,
                                       const harness::Playback& run,
                                       const std::vector<harness::Step>& earlier) {
  std::vector<harness::Placement> placements;
  for (const harness::FaultPoint& point : run.points) {
    if (point.steps_fired == earlier.size()) placer.place(point, placements);
  }
  std::map<Action, std::vector<harness::Step>> all;
  std::map<Action, std::vector<harness::Step>> aimed;
  for (const harness::Placement& placement : placements) {
    const harness::Step step = placer.step_for(placement);
    // On real servers it is not the script that decides that race.
    if (!live::is_playable(step) || step.timeout_wins) continue;
    (serves(aim, step, earlier) ? aimed : all)[step.action].push_back(step);
  }
  if (all.empty()) return std::nullopt;
  harness::Step step = draws.element_of(draws.element_of(aimed.empty() ? all : aimed).second);
  shorten_waits(draws, step);
  return step;
}

}  // namespace

harness::Scenario with_a_spare(harness::Scenario world) {
  const harness::Alphabet no_faults;
  return harness::FaultPlacer(std::move(world), no_faults, 1).world();
}

harness::Scenario generate_script(const harness::Scenario& world, std::uint32_t number) {
  Draws draws(sim::key_of(sim::hash_text(world.name), number));
  harness::Scenario scenario = world;
  scenario.name += fmt::format("-script-{}", number);
  scenario.workload = draw_orders(draws, world, number);

  harness::SimulatedExecutor simulator;
  const Usage usage = simulator.run(scenario).usage;
  const harness::Alphabet alphabet =
      harness::alphabet_for(scenario, usage, live::playable_faults(), longest_fault);
  const harness::FaultPlacer placer(scenario, alphabet, 1);
  scenario = placer.world();
  harness::Playback run = simulator.play(scenario, {.record_points_from = 0});
  const Aim aim = draw_aim(draws, world, usage);
  const std::uint64_t faults =
      std::max<std::uint64_t>(1 + draws.below(3), aim == Aim::commit_during_a_rebalance ? 2 : 1);
  for (int tries = 0; tries < 100 && scenario.script.size() < faults; ++tries) {
    const auto step = draw_step(draws, aim, placer, run, scenario.script);
    if (!step) break;
    scenario.script.push_back(*step);
    harness::Playback longer = simulator.play(scenario, {.record_points_from = 0});
    if (longer.result.without_effect.empty()) {
      run = std::move(longer);
    } else {
      scenario.script.pop_back();
    }
  }
  return scenario;
}

harness::Scenario with_a_long_fault(harness::Scenario scenario) {
  Draws draws(sim::key_of(sim::hash_text(scenario.name), sim::hash_text("long")));
  const auto length = draws.one_of<Duration>({20min, 4h, 25h, 50h});
  for (harness::Step& step : scenario.script) {
    if (step.action == Action::crash) {
      step.restart_after = length;
    } else if (info_of(step.action).redelivers) {
      step.wait = length;
    } else if (step.action == Action::pause || step.action == Action::outage ||
               step.action == Action::isolate) {
      step.duration = length;
    } else {
      continue;
    }
    break;
  }
  return scenario;
}

bool is_long(const harness::Scenario& scenario) {
  return std::ranges::any_of(scenario.script, [](const harness::Step& step) {
    return std::max({step.duration, step.wait, step.restart_after.value_or(0s)}) > 10min;
  });
}

}  // namespace idemsim::conformance

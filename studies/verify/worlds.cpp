#include "studies/verify/worlds.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/pipeline.hpp"
#include "strategies/catalogue/payload.hpp"
#include "studies/verify/paths.hpp"

namespace idemsim::studies {

namespace {

using harness::Ladder;

using harness::SearchWorld;
using harness::WorldPass;

harness::FaultSet faults_named(std::string_view words) {
  return harness::read_faults(harness::flag_value(std::string(words), "verify"));
}

bool applies(const SearchWorld& candidate, const Subject& subject,
             harness::SimulatedExecutor& executor) {
  const VerifyRequest& request = subject.request();
  if (!candidate.has_only(request.max_faults == 0U ? harness::FaultSet() : request.faults))
    return false;
  switch (candidate.needs) {
    case SearchWorld::Needs::nothing:
      return true;
    case SearchWorld::Needs::gateway_charge:
      return subject.scenario().charge == ChargeKind::gateway;
    case SearchWorld::Needs::second_payments:
      return subject.has_second_payments();
    case SearchWorld::Needs::cancellations:
      return acts_on_cancellations(subject.in(candidate.name()), executor);
  }
  unknown_enumerator();
}

bool allows_long_faults(const VerifyRequest& request) {
  return request.max_faults != 0U &&
         request.longest.value_or(Duration::max()) > harness::short_fault;
}

WorldSearch search_of(VerifyWorld world, const WorldPass& pass, const VerifyRequest& request) {
  WorldSearch search{std::move(world)};
  harness::SearchPlan& plan = search.plan;
  const Duration longest = request.longest.value_or(Duration::max());
  plan.faults = request.faults & pass.faults;
  plan.max_faults = pass.faults.none() ? 0 : request.max_faults.value_or(1);
  if (!pass.has_several_faults) plan.max_faults = std::min(plan.max_faults, 1U);
  plan.longest = request.longest;
  if (pass.longest < longest) plan.longest = pass.longest;
  if (!pass.has_long_faults) plan.longest = std::min(longest, harness::short_fault);
  // A rewind delivers the first order again as late as the last one comes.
  if (span_of(search.world.scenario.workload) > std::max(longest, harness::short_fault))
    plan.faults &= ~faults_named("rewind");
  plan.ladder = pass.has_long_faults ? Ladder::long_faults_only : Ladder::added;
  plan.plain = request.plain;
  if (request.effort == Effort::quick) {
    plan.method = harness::Method::typical_faults;
    // These seldom show anything in a further world that a crash or a failed call does not.
    if (search.world.name != "one-order" && !pass.has_long_faults)
      plan.faults &= ~faults_named("delay,reset,stop,outage,rewind,failover");
  }
  plan.prune_single_faults = !request.plain;
  if (plan.max_faults > 0 && request.effort != Effort::quick)
    plan.slices = pass.parts * (plan.max_faults > 1 ? 8 : 1);
  return search;
}

// Such a world is a finding as it is. Every fault in it would lead to the same stall, at the cost
// of an hour of retries each.
bool stalls_with_no_fault(const harness::Scenario& world, harness::SimulatedExecutor& executor) {
  try {
    return executor.play(world, {.skip_repeats_with_exact_steps = world.script.size()})
               .result.find(Violation::stall) != nullptr;
  } catch (const InputError& error) {
    const auto* refused = dynamic_cast<const harness::HandlerRefused*>(&error);
    if (refused != nullptr && refused->output) throw;
    throw InputError(fmt::format("{}. That happens with no fault, in this world: {}", error.what(),
                                 world.description));
  }
}

Usage usage_of(const Subject& subject, const harness::SimulatedExecutor& executor) {
  if (subject.request().max_faults == 0U) return {};
  return harness::usage_on_error_paths(subject.scenario(), {.interrupted = executor.out_of_time()});
}

// The world one-order, with the amount and the time at which the handler takes another path.
WorldSearch search_of_path(const PathExample& example, std::size_t number, const Subject& subject) {
  WorldSearch search = search_of(subject.main_world(), {}, subject.request());
  VerifyWorld& world = search.world;
  world.name = fmt::format("other-path-{}", number);
  Payment& order = world.scenario.workload.listed.front();
  order.amount = example.amount;
  order.at = example.at;
  order.value = example.value;
  std::string payload;
  for (const auto& [name, value] : example.value.fields())
    payload +=
        fmt::format(" whose {} is {}", name, strategies::string_in_field(value).value_or(value));
  world.scenario.description =
      fmt::format("An order of {} at {}{}, for which the handler takes another path.",
                  money(example.amount), format_duration(example.at.time_since_epoch()), payload);
  return search;
}

}  // namespace

Duration span_of(const Workload& workload) {
  return workload.last_arrival() - workload.first_arrival();
}

std::vector<WorldSearch> searches_for(const Subject& subject,
                                      harness::SimulatedExecutor& executor) {
  const VerifyRequest& request = subject.request();
  std::multimap<int, WorldSearch> by_turn;
  for (const SearchWorld& world : harness::all_worlds()) {
    if (!applies(world, subject, executor)) continue;
    for (const WorldPass& pass : world.passes) {
      if (!pass.has_long_faults || allows_long_faults(request))
        by_turn.emplace(pass.turn, search_of(subject.in(world.name()), pass, request));
    }
  }
  std::vector<WorldSearch> searches;
  searches.reserve(by_turn.size());
  for (auto& [turn, search] : by_turn) searches.push_back(std::move(search));
  std::size_t paths = 0;
  for (const PathExample& example : examples_of_other_paths(subject.main_world(), executor))
    searches.push_back(search_of_path(example, ++paths, subject));
  const Usage usage = usage_of(subject, executor);
  for (WorldSearch& search : searches) {
    search.plan.known_usage = usage;
    if (search.plan.max_faults == 0 || !stalls_with_no_fault(search.world.scenario, executor))
      continue;
    search.plan.max_faults = 0;
    search.plan.slices = 1;
  }
  return searches;
}

std::vector<WorldSearch> searches_of_recoveries(const Subject& subject,
                                                std::span<const WorldSearch> main,
                                                const Budget& budget) {
  const VerifyRequest& request = subject.request();
  std::vector<WorldSearch> searches;
  for (const WorldSearch& single : main) {
    if (single.plan.max_faults == 0 || single.plan.ladder == Ladder::long_faults_only) continue;
    WorldSearch search = single;
    harness::SearchPlan& plan = search.plan;
    plan.method = harness::Method::recoveries;
    plan.budget = single.world.name == subject.main_world().name ? budget.recoveries_on_one_order
                                                                 : budget.recoveries_elsewhere;
    plan.max_faults = request.max_faults.value_or(budget.faults_in_a_recovery);
    plan.slices = 1;
    // A world whose orders are hours apart would add those hours to each long fault.
    if (span_of(single.world.scenario.workload) <= harness::short_fault)
      plan.longest = request.longest;
    if (plan.budget > 0 && plan.max_faults > 1) searches.push_back(std::move(search));
  }
  return searches;
}

std::vector<WorldSearch> searches_of_generated_workloads(const Subject& subject,
                                                         std::span<const WorldSearch> main,
                                                         const Budget& budget) {
  constexpr std::uint32_t most_faults = 3;
  const VerifyRequest& request = subject.request();
  const auto has_cancellations = [](const WorldSearch& search) {
    return std::ranges::any_of(search.world.scenario.workload.listed, &Payment::is_a_cancellation);
  };
  std::vector<WorldSearch> searches;
  for (const auto& [name, seeds] : {std::pair("one-order", budget.seeds_for_consumers),
                                    std::pair("threads", budget.seeds_for_threads)}) {
    if (seeds == 0) continue;
    WorldSearch& search = searches.emplace_back(search_of(subject.in(name), {}, request));
    search.world.name = generated_world;
    search.world.scenario.description =
        "Workloads that vary the orders, their times, the partitions and the consumers.";
    harness::SearchPlan& plan = search.plan;
    plan.method = harness::Method::generated_workloads;
    plan.max_faults = request.max_faults.value_or(most_faults);
    plan.longest = request.longest;
    plan.slices = seeds;
    // The same workloads take more events if jobs run beside the listener.
    const bool has_jobs =
        harness::pipeline_of(subject.scenario()).longest_period() > Duration::zero();
    plan.budget = budget.each_seed * (has_jobs ? 3 : 1);
    plan.has_second_payments = subject.has_second_payments();
    plan.has_cancellations = std::ranges::any_of(main, has_cancellations);
  }
  return searches;
}

WorldSearch quick_search(const Subject& subject, std::string_view world) {
  return search_of(subject.in(world), {}, subject.request());
}

}  // namespace idemsim::studies

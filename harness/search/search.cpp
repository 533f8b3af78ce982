#include "harness/search/search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/search/scenario_edits.hpp"
#include "harness/search/search_round.hpp"

namespace idemsim::harness {

namespace {

// A strategy that computes ever longer time limits would otherwise restart the search for ever.
constexpr int most_rounds = 20;

}  // namespace

Usage usage_on_error_paths(const Scenario& world, const SearchControl& control) {
  Scenario small = with_only_orders(world, std::array{PaymentId{0}});
  small.script.clear();
  small.workload.listed.front().malformed = false;
  small.max_events = 2'000;
  const FaultSet faults = fault_kinds_where([](FaultKind kind) {
    return kind.service != Service::kafka &&
           (kind.action == Action::fail || kind.action == Action::drop ||
            kind.action == Action::crash);
  });
  const SearchPlan plan{.faults = faults, .longest = Step().restart_after, .ladder = Ladder::none};
  return search(tidied(std::move(small)), plan,
                {.interrupted = control.interrupted, .make_executor = control.make_executor})
      .coverage.usage;
}

ViolationSet Coverage::found() const {
  ViolationSet set;
  for (std::size_t violation = 0; violation < violation_count; ++violation)
    set[violation] = simplest_failure.at(violation).has_value();
  return set;
}

std::uint64_t Coverage::faults_fired() const {
  return std::accumulate(fired.begin(), fired.end(), std::uint64_t{0});
}

void Coverage::keep_if_simpler(Violation violation, const Scenario& scenario) {
  std::optional<Scenario>& kept = simplest_failure.at(index(violation));
  if (!kept || complexity_of(scenario) < complexity_of(*kept)) kept = scenario;
}

void Coverage::merge(const Coverage& later) {
  runs += later.runs;
  unfinished += later.unfinished;
  not_fired += later.not_fired;
  runs_with_skips += later.runs_with_skips;
  merged += later.merged;
  redeliveries += later.redeliveries;
  runs_with_redelivery += later.runs_with_redelivery;
  runs_with_parked += later.runs_with_parked;
  runs_with_dead_letters += later.runs_with_dead_letters;
  std::ranges::transform(fired, later.fired, fired.begin(), std::plus());
  own_steps_fired.resize(std::max(own_steps_fired.size(), later.own_steps_fired.size()));
  for (std::size_t step = 0; step < later.own_steps_fired.size(); ++step) {
    if (later.own_steps_fired[step]) own_steps_fired[step] = true;
  }
  own_script_had_effect |= later.own_script_had_effect;
  had_valid_order |= later.had_valid_order;
  usage.merge(later.usage);
  not_reproduced |= later.not_reproduced;
  for (std::size_t violation = 0; violation < violation_count; ++violation) {
    if (const auto& failing = later.simplest_failure.at(violation))
      keep_if_simpler(static_cast<Violation>(violation), *failing);
  }
}

SearchResult search(const Scenario& world, const SearchPlan& plan, const SearchControl& control) {
  SearchPlan playable = plan;
  if (!plan.ladder)
    playable.ladder = world.strategy.built_in == nullptr ? Ladder::added : Ladder::none;
  Usage usage = plan.known_usage;
  // A few random scripts may never take a handler down its error paths, where it can use other
  // services and time limits.
  if (plan.seeds) usage.merge(usage_on_error_paths(world, control));
  for (int rounds = 1;; ++rounds) {
    SearchRound round(world, usage, playable, control);
    if (plan.seeds) {
      search_at_random(round);
    } else if (plan.method == Method::recoveries) {
      search_recoveries(round);
    } else if (plan.method == Method::generated_workloads) {
      search_generated_workloads(round);
    } else {
      search_exhaustively(round);
    }
    if (!round.needs_larger_alphabet()) return std::move(round.result);
    if (rounds == most_rounds) {
      round.result.end = SearchResult::End::too_many_scripts;
      return std::move(round.result);
    }
    usage = round.result.coverage.usage;
  }
}

Verdict verdict_of(const SearchResult& result, const SearchPlan& plan) {
  const Coverage& coverage = result.coverage;
  if (coverage.found().any()) return Verdict::violated;
  const bool played_everything = result.end == SearchResult::End::covered &&
                                 coverage.unfinished == 0 && coverage.not_fired == 0;
  const bool tested_the_world = std::ranges::count(coverage.own_steps_fired, false) == 0 &&
                                coverage.own_script_had_effect && coverage.had_valid_order;
  const bool no_faults_wanted = !plan.seeds && plan.max_faults == 0;
  return played_everything && tested_the_world && (coverage.faults_fired() > 0 || no_faults_wanted)
             ? Verdict::safe
             : Verdict::inconclusive;
}

Scenario with_random_faults(const Scenario& world, SearchPlan plan, std::uint64_t seed) {
  plan.seeds = 1;
  plan.first_seed = seed;
  // The random script is the last run of the last round.
  Scenario last;
  bool had_effect = true;
  search(world, plan, {.on_run = [&](const Scenario& played, const RunResult& run) {
           last = played;
           had_effect = run.doubt != Doubt::script_had_no_effect;
         }});
  // Steps that all had no effect would make the run inconclusive, through no fault of the caller.
  if (!had_effect) last.script = world.script;
  return last;
}

}  // namespace idemsim::harness

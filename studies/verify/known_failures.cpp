#include "studies/verify/known_failures.hpp"

#include <algorithm>
#include <array>

#include "sim/hash.hpp"
#include "studies/verify/worlds.hpp"

namespace idemsim::studies {
namespace {

std::uint64_t key_of_failure(const harness::Scenario& scenario, const harness::RunResult& run,
                             KnownFailures::Scope scope) {
  std::uint64_t key = sim::key_of(sim::hash_words(run.behaviour), run.ending, scope);
  for (const harness::Finding& finding : run.findings) {
    key = sim::key_of(key, finding.violation, finding.first_surplus);
    for (const std::string& subject : finding.subjects)
      key = sim::key_of(key, sim::hash_text(subject));
  }
  if (scope == KnownFailures::Scope::any_faults) return key;
  key = sim::key_of(key, scenario.seed, scenario.workload.size());
  for (const harness::Step& step : scenario.script) {
    const harness::Trigger when = step.when.value_or(harness::Trigger());
    key = sim::key_of(key, step.action, step.service, step.mode, step.error, step.new_event_id,
                      step.timeout_wins, step.consumer ? index(*step.consumer) + 1 : 0, when.phase,
                      when.operation, when.nth, when.order.value_or(no_payment));
  }
  return key;
}

}  // namespace

harness::Complexity complexity_with_span(const harness::Scenario& scenario) {
  harness::Complexity complexity = complexity_of(scenario);
  complexity.steps -= static_cast<std::size_t>(
      std::ranges::count(scenario.script, harness::Action::race, &harness::Step::action));
  complexity.total_duration += span_of(scenario.workload);
  return complexity;
}

void KnownFailures::add(const harness::Scenario& scenario, const harness::RunResult& run,
                        Scope scope) {
  simplest_.insert_or_assign(key_of_failure(scenario, run, scope), complexity_with_span(scenario));
}

bool KnownFailures::contains(const harness::Scenario& scenario,
                             const harness::RunResult& run) const {
  constexpr std::array scopes{Scope::any_faults, Scope::the_same_faults_at_greater_lengths};
  return std::ranges::any_of(scopes, [&](Scope scope) {
    const auto known = simplest_.find(key_of_failure(scenario, run, scope));
    return known != simplest_.end() && known->second <= complexity_with_span(scenario);
  });
}

}  // namespace idemsim::studies

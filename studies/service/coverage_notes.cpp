#include "studies/service/coverage_notes.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "studies/service/service_wording.hpp"

namespace idemsim::studies {

void note_case(const harness::Scenario& world, const live::PlannedCase& planned,
               const live::CaseSummary& summary, ServiceCoverage& coverage) {
  ++coverage.cases[planned.world->name()];
  if (summary.has_struck() && planned.script.size() > 1) ++coverage.bound.cases_with_two_faults;
  // A harm becomes a finding or a gap when it is confirmed, and an unclear effect is listed once.
  if (!summary.harms.empty() || summary.unclear_effects.contains(summary.unjudged)) return;
  if (!summary.unjudged.empty()) {
    coverage.not_covered.push_back(
        fmt::format("{}. The fault was: {}", summary.unjudged, faults_text(world, planned)));
  } else if (!summary.has_struck()) {
    coverage.not_covered.push_back(
        fmt::format("this fault did not strike as planned, because {}: {}", summary.miss,
                    faults_text(world, planned)));
  } else if (summary.set_an_order_aside && planned.script.size() == 1 &&
             planned.is_in_the_main_world()) {
    const harness::Step& step = planned.script.front();
    coverage.parked_by.insert(fmt::format("{} {} {}", harness::name_of(step.action),
                                          harness::name_of(step.when->phase),
                                          harness::name_of(step.when->operation)));
  }
}

// Only the main world's order and the events get every fault, so only their cases make up the
// bound.
void add_to_the_bound(const live::PlannedCase& planned, ServiceCoverage& coverage) {
  if (!planned.is_in_the_main_world() && !planned.has_an_event_after_its_order()) return;
  PlayedBound& bound = coverage.bound;
  for (const harness::Step& step : planned.script) {
    const Service service = harness::is_about_the_call(step.action)
                                ? service_of(step.when->operation, coverage.charge)
                                : step.service;
    bound.faults |= harness::fault_kinds_where([&](harness::FaultKind kind) {
      return kind.action == step.action && kind.service.value_or(service) == service;
    });
    bound.most_at_once = 1;
    if (step.action == harness::Action::pause)
      bound.longest_pause = std::max(bound.longest_pause, Timeout(step.duration));
    bound.longest = std::max({bound.longest, step.duration, step.wait});
  }
}

void note_gaps_of_the_clock(const live::Baseline& baseline, Duration longest,
                            Duration longest_asked_for, ServiceCoverage& coverage) {
  if (longest < longest_asked_for) {
    coverage.not_covered.push_back(fmt::format(
        "faults and resends of over {0}, and so TTLs, retry budgets and jobs that take longer, "
        "because {1}. To accept that, add --max-duration {0}",
        format_duration(longest), baseline.why_not_longer));
  } else if (baseline.has_a_fixed_rate_job && longest_asked_for > std::chrono::minutes(5)) {
    coverage.not_covered.emplace_back(
        "the service's own timers of over 5m, such as a nightly job or a cache's expiry. A job "
        "with a "
        "fixed rate makes up for every run that a leap of the clock skips, so only the time of day "
        "could leap. Give the job a fixed delay, or accept this with --max-duration 5m");
  }
}

void note_other_gaps(const ServiceRequest& request, std::size_t cases_left,
                     const live::Unexplained& unexplained, ServiceCoverage& coverage) {
  std::vector<std::string>& gaps = coverage.not_covered;
  if (cases_left > 0 || coverage.interrupted) {
    gaps.insert(gaps.begin(),
                fmt::format("{}, since the search was stopped{}", counted(cases_left, "more case"),
                            coverage.interrupted ? "" : " at its first finding"));
  }
  for (const live::Harm& harm : unexplained.harms)
    gaps.push_back(fmt::format("why an order with no fault of its own {}", harm_text(harm)));
  const harness::FaultSet unplayed = request.faults & ~harness::default_faults();
  if (unplayed.any()) {
    gaps.push_back(fmt::format("these faults, which only a simulated search tries: {}",
                               fmt::join(harness::words_for(unplayed), ", ")));
  }
  for (const std::string& unmatched : unexplained.unmatched_requests)
    gaps.push_back("what follows from this request, which matched no effect or stub: " + unmatched);
  gaps.insert(gaps.end(), unexplained.unclear_effects.begin(), unexplained.unclear_effects.end());
}

}  // namespace idemsim::studies

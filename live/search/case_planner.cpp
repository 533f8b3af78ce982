#include "live/search/case_planner.hpp"

namespace idemsim::live {

void CasePlanner::note(std::span<const SeenPoint> points, std::span<const PlannedCase> cases) {
  for (const SeenPoint& point : points) {
    considered_.emplace(point.key, point.trigger.phase);
    account_.leave_out(point.key, Exemption::outside_the_faults);
  }
  for (const PlannedCase& planned : cases) {
    if (planned.script.back().action != harness::Action::resend)
      account_.on_planned(planned.targets.back().key);
  }
}

void CasePlanner::forget(const SeenPoint& point) {
  considered_.erase({point.key, point.trigger.phase});
  account_.forget_the_plan_for(point.key);
}

void CasePlanner::plan_at(const PlannedCase& leads_there, const SeenPoint& point,
                          std::vector<PlannedCase>& cases) {
  if (!is_new(point)) return;
  const std::vector<PlannedCase> further = menu_.typical_faults(leads_there, point);
  note({&point, 1}, further);
  cases.insert(cases.end(), further.begin(), further.end());
}

std::vector<PlannedCase> CasePlanner::first_cases(const Baseline& baseline) {
  std::vector<PlannedCase> cases = menu_.single_faults(baseline.points);
  std::ranges::move(menu_.faults_among_orders(baseline.points), std::back_inserter(cases));
  note(baseline.points, cases);
  for (const SeenPoint& point : baseline.points_of_the_first_order) {
    if (!point.is_a_jobs)
      plan_at({.needs_new_instances = true, .is_a_follow_up = true}, point, cases);
  }
  return cases;
}

// A call that came before the fault is an occasional one, or one that only a batch leads to. Cases
// for such calls lead to no more of them, since a service with random keys would never run out.
std::vector<PlannedCase> CasePlanner::cases_after(const PlannedCase& planned,
                                                  const CaseSummary& summary) {
  const bool may_add_a_fault = !max_faults_ && planned.script.size() == 1;
  std::vector<PlannedCase> cases;
  for (const SeenPoint& point : summary.points) {
    if (!is_new(point)) continue;
    if (point.is_a_jobs) {
      if (point.follows_a_fault) jobs_after_a_fault_.try_emplace(point.key, planned, point);
    } else if (!point.follows_a_fault) {
      if (!planned.is_a_follow_up)
        plan_at({.orders = planned.orders, .is_a_follow_up = true}, point, cases);
    } else if (may_add_a_fault) {
      plan_at(planned, point, cases);
    } else {
      account_.leave_out(point.key, Exemption::beyond_the_bound);
    }
  }
  return cases;
}

std::vector<PlannedCase> CasePlanner::cases_for_late_calls(std::span<const SeenPoint> points,
                                                           Duration wait) {
  std::vector<PlannedCase> cases = menu_.single_faults(points);
  std::erase_if(cases,
                [this](const PlannedCase& planned) { return !is_new(planned.targets.back()); });
  note(points, cases);
  for (const auto& [key, sighting] : std::exchange(jobs_after_a_fault_, {})) {
    const auto& [planned, point] = sighting;
    if (!max_faults_ && planned.script.size() == 1) {
      plan_at(planned, point, cases);
    } else {
      account_.leave_out(key, Exemption::beyond_the_bound);
    }
  }
  for (PlannedCase& planned : cases) {
    planned.wait = wait;
    planned.is_a_follow_up = true;
  }
  return cases;
}

}  // namespace idemsim::live

#include "studies/service/case_planner.hpp"

namespace idemsim::studies {

void CasePlanner::note(std::span<const live::SeenPoint> points,
                       std::span<const live::PlannedCase> cases) {
  for (const live::SeenPoint& point : points) {
    considered_.emplace(point.key, point.trigger.phase);
    account_.leave_out(point.key, live::Exemption::outside_the_faults);
  }
  for (const live::PlannedCase& planned : cases) {
    if (!harness::info_of(planned.script.back().action).redelivers)
      account_.on_planned(planned.targets.back().key);
  }
}

void CasePlanner::forget(const live::SeenPoint& point) {
  considered_.erase({point.key, point.trigger.phase});
  account_.forget_the_plan_for(point.key);
}

void CasePlanner::plan_at(const live::PlannedCase& leads_there, const live::SeenPoint& point,
                          std::vector<live::PlannedCase>& cases) {
  if (!is_new(point)) return;
  const std::vector<live::PlannedCase> further = menu_.typical_faults(leads_there, point);
  note({&point, 1}, further);
  cases.insert(cases.end(), further.begin(), further.end());
}

// What goes wrong with no fault is the likeliest to happen, and can be told from the after-effects
// of a fault only before the first. A world with a step of its own comes after the simpler single
// faults.
std::vector<live::PlannedCase> CasePlanner::first_cases(
    const live::Baseline& baseline, std::span<const harness::SearchWorld* const> worlds) {
  std::vector<live::PlannedCase> cases = menu_.single_faults(baseline.points);
  note(baseline.points, cases);
  auto without_a_fault = std::ptrdiff_t{0};
  for (const harness::SearchWorld* world : worlds) {
    const auto place =
        world->scenario.script.empty() && !live::begins_before_midnight(world->scenario)
            ? without_a_fault++
            : std::ssize(cases);
    cases.insert(cases.begin() + place, {.world = world});
  }
  for (const live::SeenPoint& point : baseline.points_of_the_first_order) {
    if (!point.is_a_jobs)
      plan_at({.needs_new_instances = true, .is_a_follow_up = true}, point, cases);
  }
  return cases;
}

// An event has a listener of its own, so it gets every fault, as the order does.
std::vector<live::PlannedCase> CasePlanner::faults_at_the_event(
    const live::PlannedCase& world, std::vector<live::SeenPoint> points) {
  std::erase_if(points,
                [](const live::SeenPoint& point) { return point.trigger.order != PaymentId{1}; });
  std::vector<live::PlannedCase> cases = menu_.single_faults(points);
  note(points, cases);
  for (live::PlannedCase& planned : cases) {
    planned.world = world.world;
    planned.is_a_follow_up = true;
  }
  return cases;
}

void CasePlanner::plan_other_lengths(const live::PlannedCase& planned,
                                     const live::CaseSummary& summary,
                                     std::vector<live::PlannedCase>& cases) {
  const harness::Step& step = planned.script.front();
  const RetryLoop loop(step.service, step.mode, summary.resumed_at);
  if (const auto longer = menu_.with_more_retries(planned);
      longer && (planned.steps_for_retries > 0 || retry_loops_.insert(loop).second))
    cases.push_back(*longer);
  const bool is_like_an_earlier_one =
      step.action == harness::Action::outage && planned.steps_for_retries == 0 &&
      !outages_
           .insert({planned.world->name(), loop, step.duration, last_lasting_write(summary.points)})
           .second;
  std::ranges::copy(menu_.other_lengths(planned, summary.timeout, is_like_an_earlier_one),
                    std::back_inserter(cases));
}

// A retry may make the same calls as the first attempt, and yet treat their errors otherwise. Many
// faults lead to the same recovery, so the first error, reset or resend that does stands for them.
void CasePlanner::plan_in_the_recovery(const live::PlannedCase& planned,
                                       const live::CaseSummary& summary,
                                       std::vector<live::PlannedCase>& cases) {
  if (planned.must_be_alone() || planned.script.front().duration > Duration()) return;
  std::vector<live::SeenPoint> recovery = summary.points;
  std::erase_if(recovery, [](const live::SeenPoint& point) {
    return !point.follows_a_fault || point.is_a_jobs || point.call.empty();
  });
  std::vector path{last_lasting_write(summary.points)};
  std::ranges::transform(recovery, std::back_inserter(path), &live::SeenPoint::key);
  if (!planned.is_in_the_main_world() || !recovery_paths_.insert(path).second) return;
  for (const live::SeenPoint& point : recovery) {
    if (!is_new(point))
      std::ranges::copy(menu_.faults_in_the_recovery(planned, point), std::back_inserter(cases));
  }
}

// A call that came before the fault is an occasional one, or one that only a batch leads to. Cases
// for such calls lead to no more of them, since a service with random keys would never run out.
std::vector<live::PlannedCase> CasePlanner::cases_after(const live::PlannedCase& planned,
                                                        const live::CaseSummary& summary) {
  const bool may_add_a_fault = planned.script.size() < max_faults_.value_or(2);
  std::vector<live::PlannedCase> cases;
  const std::vector<harness::Step>& steps = planned.world->scenario.script;
  if (planned.script.empty() && planned.has_an_event_after_its_order()) {
    cases = faults_at_the_event(planned, summary.points);
  } else if (planned.script.empty() && live::begins_before_midnight(planned.world->scenario)) {
    cases = menu_.faults_across_midnight(*planned.world, summary.points);
  } else if (planned.script.empty() && !steps.empty() && steps.front().when) {
    cases = menu_.outages_at_its_step(*planned.world, summary.points);
  } else if (planned.script.size() == 1) {
    if (steps.empty()) plan_other_lengths(planned, summary, cases);
    if (may_add_a_fault) plan_in_the_recovery(planned, summary, cases);
  } else if (planned.script.empty()) {
    cases = menu_.faults_among_orders(*planned.world, summary.points);
    // The new calls get their faults below.
    std::erase_if(cases,
                  [this](const live::PlannedCase& each) { return is_new(each.targets.back()); });
  }
  for (const live::SeenPoint& point : summary.points) {
    if (!is_new(point)) continue;
    if (point.is_a_jobs) {
      if (point.follows_a_fault) jobs_after_a_fault_.try_emplace(point.key, planned, point);
    } else if (!point.follows_a_fault) {
      if (!planned.is_a_follow_up)
        plan_at({.world = planned.world, .is_a_follow_up = true}, point, cases);
    } else if (may_add_a_fault) {
      plan_at(planned, point, cases);
    } else {
      account_.leave_out(point.key, live::Exemption::beyond_the_bound);
    }
  }
  return cases;
}

std::vector<live::PlannedCase> CasePlanner::cases_for_late_calls(
    std::span<const live::SeenPoint> points, Duration wait) {
  std::vector<live::PlannedCase> cases = menu_.single_faults(points);
  std::erase_if(
      cases, [this](const live::PlannedCase& planned) { return !is_new(planned.targets.back()); });
  note(points, cases);
  for (const auto& [key, sighting] : std::exchange(jobs_after_a_fault_, {})) {
    const auto& [planned, point] = sighting;
    if (planned.script.size() < max_faults_.value_or(2)) {
      plan_at(planned, point, cases);
    } else {
      account_.leave_out(key, live::Exemption::beyond_the_bound);
    }
  }
  for (live::PlannedCase& planned : cases) {
    planned.wait = wait;
    planned.is_a_follow_up = true;
  }
  return cases;
}

}  // namespace idemsim::studies

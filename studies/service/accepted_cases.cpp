#include "studies/service/accepted_cases.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "reports/story/step_text.hpp"
#include "studies/verify/accepted.hpp"

namespace idemsim::studies {
namespace {

// The call is named by its place in the service. Its number among an order's calls would change
// whenever the service got a new call.
harness::FailedCase::Fault fault_of(const harness::Scenario& world, harness::Step step,
                                    const live::SeenPoint& target) {
  Duration length = std::exchange(step.duration, {}) + std::exchange(step.wait, {});
  if (harness::info_of(step.action).takes(harness::StepKey::restart_after) && step.restart_after)
    length += *std::exchange(step.restart_after, harness::Step().restart_after);
  step.when->order.reset();
  step.when->nth = 1;
  return {fmt::format("{} @{:x}", reports::summarise_step(world, step), target.place), length};
}

bool has_the_faults_of(const harness::FailedCase& accepted, const harness::FailedCase& failed) {
  auto wanted = accepted.faults.begin();
  for (const harness::FailedCase::Fault& fault : failed.faults) {
    if (wanted != accepted.faults.end() && fault.name == wanted->name &&
        !is_much_shorter(fault.length, wanted->length))
      ++wanted;
  }
  return wanted == accepted.faults.end();
}

}  // namespace

harness::FailedCase failed_case_of(const harness::Scenario& world, const live::PlannedCase& planned,
                                   const live::Harm& harm) {
  harness::FailedCase failed{.harm = std::string(harness::name_of(harm.violation)),
                             .world = planned.world->name()};
  if (!harm.effect.empty()) failed.harm += ": " + harm.effect;
  for (std::size_t step = 0; step < planned.script.size(); ++step)
    failed.faults.push_back(fault_of(world, planned.script[step], planned.targets[step]));
  return failed;
}

bool is_among(std::span<const harness::FailedCase> accepted, const harness::FailedCase& failed) {
  const std::string& one_order = live::PlannedCase().world->name();
  return std::ranges::any_of(accepted, [&](const harness::FailedCase& known) {
    const bool is_in_its_world =
        known.world == failed.world || (known.world == one_order && !known.faults.empty());
    return known.harm == failed.harm && is_in_its_world && has_the_faults_of(known, failed);
  });
}

std::vector<harness::FailedCase> cases_accepted_by(std::span<const harness::ScenarioFile> saved,
                                                   std::vector<std::string>& warnings) {
  std::vector<harness::FailedCase> accepted;
  for (const harness::ScenarioFile& file : saved) {
    const std::vector<harness::FailedCase> cases = harness::failed_cases_in(file.root());
    if (cases.empty()) {
      warnings.push_back(fmt::format(
          "{} accepts nothing, because it lists no cases of a service. Save the finding again",
          file.source()));
    }
    accepted.insert(accepted.end(), cases.begin(), cases.end());
  }
  return accepted;
}

}  // namespace idemsim::studies

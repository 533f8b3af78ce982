#include "playground/engine/stories.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "reports/html/page.hpp"
#include "studies/story.hpp"

namespace idemsim::playground {
namespace {

using harness::Scenario;
using harness::SimulatedExecutor;

constexpr std::string_view file_name = "scenario.json";

harness::ScenarioFile file_of(const std::string& text) { return {text, std::string(file_name)}; }

harness::RunResult run_following(SimulatedExecutor& executor, const Scenario& scenario,
                                 const std::string& order) {
  return executor.run(scenario, {.follow = scenario.workload.find(order)});
}

// A consumer goes on to its next call in no time at all. A fault that is to come between the two
// must therefore wait for that call, and not for a time.
harness::Step step_just_after(Time time, harness::ConsumerId consumer, const Scenario& scenario) {
  const harness::Playback run = SimulatedExecutor().play(scenario, {.record_points_from = 0});
  const auto next_call = std::ranges::find_if(run.points, [&](const harness::FaultPoint& point) {
    return point.at == time && point.caller == consumer &&
           point.trigger.phase == sim::Phase::before;
  });
  if (next_call != run.points.end()) return {.when = next_call->trigger, .consumer = consumer};
  return {.at = time + Duration(1), .consumer = consumer};
}

}  // namespace

Json with_its_scenario(Json story, const std::string& scenario_text) {
  story["scenario"] = scenario_text;
  story["consumers"] = file_of(scenario_text).read().consumers;
  story["command"] = fmt::format("idemsim run {}", file_name);
  return story;
}

Json story_of_file(const std::string& scenario_text, const std::string& order) {
  const Scenario scenario = file_of(scenario_text).read();
  SimulatedExecutor executor;
  harness::RunResult result = run_following(executor, scenario, order);
  if (!result.findings.empty() && (order.empty() || result.focus_violations.empty()))
    result = studies::with_focus_on_the_cause(executor, scenario, executor.run(scenario));
  return with_its_scenario(
      reports::story_view(studies::story_of(executor, scenario, result, ""), "run"), scenario_text);
}

std::string with_added_fault(const std::string& scenario_text, const std::string& order,
                             const AddedFault& fault) {
  const harness::ScenarioFile file = file_of(scenario_text);
  Scenario scenario = file.read();
  SimulatedExecutor executor;
  const reports::Diagram diagram =
      studies::diagram_of(executor, scenario, run_following(executor, scenario, order));
  const auto consumer = std::ranges::find(scenario.consumers, fault.consumer);
  if (fault.step >= diagram.steps.size() || consumer == scenario.consumers.end())
    throw InputError("the story has no such step or consumer");

  harness::Step step = step_just_after(
      diagram.steps[fault.step].time,
      static_cast<harness::ConsumerId>(consumer - scenario.consumers.begin()), scenario);
  step.action = fault.pause.empty() ? harness::Action::crash : harness::Action::pause;
  if (!fault.pause.empty())
    step.duration =
        harness::read_duration(harness::flag_value(fault.pause, "the pause"), Duration(1));
  scenario.script.push_back(step);
  scenario.description = "A story with faults that were added in the playground";
  const harness::RunResult result = executor.run(scenario);
  return harness::write_scenario(file, {}, scenario, &result);
}

}  // namespace idemsim::playground

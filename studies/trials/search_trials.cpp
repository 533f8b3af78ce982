#include "studies/trials/search_trials.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/format/scenario/scenario_writer.hpp"
#include "harness/search/search_unit.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/descriptions.hpp"
#include "reports/story/diagnosis_text.hpp"
#include "studies/given_settings.hpp"
#include "studies/verify/subject.hpp"
#include "studies/verify/verify.hpp"

namespace idemsim::studies {
namespace {

// A cell of a crash-window map shows the worst of its runs, which this orders from worst to best.
enum class Shown : std::uint8_t { violation, parked_order, nothing_wrong };

struct ExampleRun {
  Shown shown{};
  harness::Scenario scenario;
};

// By the label of the cell's row, and its fault.
using ExampleRuns = std::map<std::pair<std::string, harness::Action>, ExampleRun>;

void keep_if_simplest(ExampleRuns& kept, const harness::Scenario& scenario,
                      const harness::RunResult& run) {
  if (run.verdict == Verdict::inconclusive || scenario.script.size() != 1 ||
      !scenario.script.front().when)
    return;
  Shown shown = run.valid_orders_set_aside > 0 ? Shown::parked_order : Shown::nothing_wrong;
  if (!run.findings.empty()) shown = Shown::violation;
  const harness::Step& step = scenario.script.front();
  const harness::Trigger& call = *step.when;
  // Before the fault, the one order has had one delivery, so its calls count from that.
  const std::uint32_t ordinal = is_handler_operation(call.operation) ? call.nth - 1 : 0;
  const std::pair cell(reports::label_of({call.phase, call.operation, ordinal}), step.action);
  const auto known = kept.find(cell);
  if (known == kept.end() ||
      std::pair(shown, complexity_of(scenario)) <
          std::pair(known->second.shown, complexity_of(known->second.scenario)))
    kept.insert_or_assign(cell, ExampleRun{shown, scenario});
}

Verdict as_far_as_understood(Verdict verdict, const Trial& trial) {
  return trial.not_understood.empty() ? verdict : std::max(verdict, Verdict::inconclusive);
}

FaultExample example_of(const ExampleRun& run, harness::SimulatedExecutor& executor) {
  const harness::Scenario& scenario = run.scenario;
  const std::string step = harness::write_step(scenario, scenario.script.front());
  FaultExample example{reports::faults_clause(scenario),
                       "--set " + shell_word(fmt::format("script=[{}]", step))};
  if (run.shown == Shown::violation) {
    example.diagram = diagram_of(
        executor, scenario, with_focus_on_the_cause(executor, scenario, executor.run(scenario)));
  }
  return example;
}

}  // namespace

CrashWindowMap search_crash_windows(const Trial& trial) {
  const harness::Scenario world = trial.file->read(trial.changes);
  const harness::SearchPlan plan{.longest = window_bound};
  ExampleRuns examples;
  const harness::SearchResult search =
      harness::search(world, plan, {.on_run = [&examples](const auto& scenario, const auto& run) {
                        keep_if_simplest(examples, scenario, run);
                      }});
  std::vector<CrashWindowRow> rows = rows_of(search.windows);
  harness::SimulatedExecutor executor;
  for (const auto& [cell, run] : examples) {
    const auto row = std::ranges::find(rows, cell.first, &CrashWindowRow::step);
    if (row != rows.end()) row->examples.emplace(cell.second, example_of(run, executor));
  }
  const std::string& source = trial.file->source();
  return {.label = trial.label,
          .outcome = {.verdict = as_far_as_understood(harness::verdict_of(search, plan), trial),
                      .violations = violations_in(search.coverage.found())},
          .runs = search.coverage.runs,
          .rows = std::move(rows),
          .command = fmt::format("{} --max-duration {}",
                                 reports::run_command(source, trial.changes, "explore"),
                                 format_duration(window_bound)),
          .run_command = reports::run_command(source, trial.changes),
          .settings = reports::consumer_settings_of(world, search.coverage.usage)};
}

VerifiedStrategy verify_strategy(const Trial& trial) {
  const VerifyRequest request{.strategy = trial.changes.at(0).value,
                              .settings = {trial.changes.begin() + 1, trial.changes.end()},
                              .fail_fast = true,
                              .find_fixes = false};
  const harness::Scenario world = Subject(request).scenario();
  Verification done;
  std::optional<Usage> usage;
  try {
    done = verify(request, {});
    usage = harness::usage_on_error_paths(world, {});
  } catch (const InputError& bug) {
    // Its worlds can reach a bug in a Lua handler that no scenario does. The matrix still holds.
    done.verdict = Verdict::inconclusive;
    done.summary = fmt::format("It could not be verified: {}", bug.what());
  }
  VerifiedStrategy verified{
      .label = trial.label,
      .verdict = done.verdict,
      .summary = done.summary,
      .settings = reports::consumer_settings_of(world, usage),
      .depends_on = done.depends_on,
      .parked_by = done.parked_by,
      .default_policy_loses_an_order = done.default_policy_loses_an_order.value_or(false)};
  const auto finding = std::ranges::find_if(
      done.findings, [](const VerifyFinding& each) { return each.cause != Cause::limit; });
  if (finding != done.findings.end()) verified.summary = finding->summary;
  verified.verdict = as_far_as_understood(done.verdict, trial);
  if (verified.verdict != done.verdict) {
    verified.summary =
        fmt::format("Nothing went wrong, but a part of the configuration was not understood: {}.",
                    fmt::join(trial.not_understood, "; "));
  }
  if (!request.strategy.text.empty())
    verified.command =
        reports::run_command(request.strategy.text, settings_to_give(request), "verify");
  return verified;
}

}  // namespace idemsim::studies

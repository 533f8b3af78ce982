#include "harness/search/script_player.hpp"

#include <span>
#include <utility>

namespace idemsim::harness {

std::optional<Playback> ScriptPlayer::play(PlayOptions options) {
  if (unit.interrupted) return std::nullopt;
  if (!round_.plan.plain) options.skip_repeats_with_exact_steps = round_.world.script.size();
  std::optional<Playback> run = round_.play(executor_, script.scenario, std::move(options));
  unit.interrupted = !run;
  return run;
}

std::optional<Playback> ScriptPlayer::play_and_count(PlayOptions options) {
  std::optional<Playback> run = play(std::move(options));
  if (!run) return run;
  const auto& is_known = round_.control.is_a_known_failure;
  if (run->result.skipped == Duration::zero() || run->result.findings.empty() ||
      (is_known && is_known(script.scenario, run->result))) {
    count(script.scenario, run->result);
  } else if (script.placements.size() <= 1 || round_.control.on_run) {
    if (const auto full = confirm(run->result)) count(full->scenario, full->result);
  } else {
    count(script.scenario, run->result);
    keep_failure(run->result);
  }
  return run;
}

std::optional<Playback> ScriptPlayer::play_with(const Branch& last_fault, PlayOptions options) {
  script.push(last_fault.placement);
  std::optional<Playback> run = play_and_count(std::move(options));
  script.pop();
  return run;
}

void ScriptPlayer::play_series(const LengthSeries& series) {
  const auto longest = play_with(*series.back(), {.record_still_stretches = series.size() > 2});
  if (!longest) return;

  const Fault* shorter = nullptr;
  std::optional<Playback> shorter_run;
  for (const Branch* branch : std::span(series).first(series.size() - 1)) {
    const Fault& fault = script.fault_of(branch->placement);
    if (shorter_run && ends_alike(*shorter, shorter_run->result, fault, branch->placement.at,
                                  longest->still_stretches)) {
      ++unit.coverage.merged;
      continue;
    }
    shorter = &fault;
    shorter_run = play_with(*branch, {});
  }
}

// A failure is shown only as `run` would play it. If that run does not fail, the failure may still
// need no more than other latencies, so the script does not count as safe.
std::optional<Failure> ScriptPlayer::confirm(const RunResult& with_skips) {
  std::optional<Failure> full = play_in_full(round_, executor_, script, unit);
  if (unit.interrupted || (full && !full->result.findings.empty())) return full;
  ++unit.coverage.not_fired;
  for (const Finding& finding : with_skips.findings)
    unit.coverage.not_reproduced.set(index(finding.violation));
  return full;
}

void ScriptPlayer::count(const Scenario& played, const RunResult& run) {
  round_.count_run(played, script.kinds(), run, unit.coverage);
  if (script.placements.size() != 1) return;

  const Placement& placement = script.placements.front();
  CrashWindow::Cell cell{.tried = true,
                         .unfinished = run.ending == Ending::budget,
                         .parks = run.valid_orders_set_aside > 0};
  for (const Finding& finding : run.findings) cell.violations.set(index(finding.violation));
  unit.single_faults.push_back({.phase = placement.trigger.phase,
                                .operation = placement.trigger.operation,
                                .ordinal = placement.ordinal,
                                .action = script.fault_of(placement).action(),
                                .cell = cell});
}

// Thousands of pairs may fail in the same way, so only the simplest so far is played in full.
void ScriptPlayer::keep_failure(const RunResult& run) {
  const Complexity complexity = complexity_of(script.scenario);
  bool is_wanted = false;
  for (const Finding& finding : run.findings) {
    unit.keep_unconfirmed(finding.violation, complexity);
    const auto& kept = unit.coverage.simplest_failure.at(index(finding.violation));
    is_wanted |= attempt_ == Attempt::confirmation &&
                 (!kept || complexity < complexity_of(*kept)) &&
                 round_.would_be_simplest(finding.violation, complexity);
  }
  if (!is_wanted) return;
  if (const auto full = confirm(run)) {
    for (const Finding& finding : full->result.findings) {
      if (run.find(finding.violation) != nullptr)
        unit.coverage.keep_if_simpler(finding.violation, full->scenario);
    }
  }
}

}  // namespace idemsim::harness

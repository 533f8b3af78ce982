#include "studies/trials/trial_result.hpp"

#include <algorithm>
#include <iterator>

#include "reports/story/descriptions.hpp"

namespace idemsim::studies {
namespace {

Spreads spreads_of(const std::vector<RunSummary>& runs) {
  Spreads spreads;
  for (std::size_t place = 0; place < figures().size(); ++place) {
    std::vector<double> values;
    for (const RunSummary& run : runs) {
      if (!figures()[place].is_missing(run.figures.at(place))) values.push_back(run.figures[place]);
    }
    if (values.empty()) values.push_back(0);
    std::ranges::sort(values);
    spreads.by_figure.push_back(
        {.min = values.at(0), .median = values[(values.size() - 1) / 2], .max = values.back()});
  }
  return spreads;
}

Outcome outcome_of(const harness::CrashWindow::Cell& cell) {
  if (cell.violations.any()) return {Verdict::violated, violations_in(cell.violations)};
  return {.verdict = cell.unfinished ? Verdict::inconclusive : Verdict::safe, .parks = cell.parks};
}

}  // namespace

RunSummary summary_of(std::uint64_t seed, const harness::RunResult& result) {
  RunSummary summary{.seed = seed, .verdict = result.verdict, .violations = result.violations()};
  for (const Figure& each : figures()) summary.figures.push_back(each.of(result));
  return summary;
}

std::vector<Violation> violations_in(const harness::ViolationSet& set) {
  std::vector<Violation> violations;
  for (std::size_t place = 0; place < set.size(); ++place) {
    if (set[place]) violations.push_back(static_cast<Violation>(place));
  }
  return violations;
}

std::vector<CrashWindowRow> rows_of(std::span<const harness::CrashWindow> windows) {
  std::vector<CrashWindowRow> rows;
  for (const harness::CrashWindow& window : windows) {
    CrashWindowRow& row = rows.emplace_back(CrashWindowRow{reports::label_of(window)});
    for (std::size_t action = 0; action < window.cells.size(); ++action) {
      const harness::CrashWindow::Cell& cell = window.cells.at(action);
      if (cell.tried) row.faults.emplace(static_cast<harness::Action>(action), outcome_of(cell));
    }
  }
  return rows;
}

TrialResult combine_seeds(std::vector<TrialUnit> units) {
  std::vector<RunSummary> runs;
  bool exercised = false;
  bool applicable = false;
  bool parks = false;
  WorstRun* worst = &std::get<SeedRuns>(units.at(0));
  for (TrialUnit& unit : units) {
    auto& part = std::get<SeedRuns>(unit);
    if (part.outcome.verdict > worst->outcome.verdict) worst = &part;
    exercised = exercised || part.outcome.exercised;
    applicable = applicable || part.outcome.applicable;
    parks = parks || part.outcome.parks;
    std::ranges::move(part.runs, std::back_inserter(runs));
  }

  TrialResult trial{std::move(*worst)};
  harness::ViolationSet violations;
  for (const RunSummary& run : runs) {
    for (const Violation violation : run.violations) violations.set(index(violation));
    if (run.verdict == Verdict::violated) ++trial.violated_runs;
  }
  trial.outcome.violations = violations_in(violations);
  trial.outcome.exercised = exercised;
  trial.outcome.applicable = applicable;
  trial.outcome.parks = parks;
  trial.spreads = spreads_of(runs);
  return trial;
}

}  // namespace idemsim::studies

#include "studies/trials/trial.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/work_units.hpp"
#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/spec/limits.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/verdict.hpp"
#include "studies/explain.hpp"
#include "studies/story.hpp"
#include "studies/trials/search_trials.hpp"

namespace idemsim::studies {
namespace {

// A study with few trials is cut into about this many units, so that threads and shards have
// enough work to share.
constexpr std::size_t units_wanted = 128;
constexpr Duration lag_sample_interval = std::chrono::seconds(5);

/// The seeds of one work unit, as offsets from the scenario's own seed.
struct SeedRange {
  const Trial* trial = nullptr;
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

std::vector<SeedRange> seed_ranges_of(std::span<const Trial> trials) {
  const std::vector<TrialSlot> slots = slots_of(trials);
  std::vector<SeedRange> ranges;
  for (std::size_t place = 0; place < trials.size(); ++place) {
    const Trial& trial = trials[place];
    const std::uint32_t count = slots[place].units;
    for (std::uint32_t part = 0; part < count; ++part)
      ranges.push_back({&trial, trial.seeds * part / count, trial.seeds * (part + 1) / count});
  }
  return ranges;
}

SeedRuns run_seeds(harness::SimulatedExecutor& executor, const SeedRange& range) {
  const Trial& trial = *range.trial;
  harness::Scenario scenario = trial.file->read(trial.changes);
  const std::uint64_t own_seed = scenario.seed;
  harness::RunOptions options;
  if (trial.kind == TrialKind::lag) options.sample_every = lag_sample_interval;

  SeedRuns unit{{.label = trial.label, .outcome = {.exercised = false, .applicable = false}}};
  harness::RunResult worst;
  for (std::uint32_t offset = range.first; offset < range.end; ++offset) {
    scenario.seed = own_seed + offset;
    harness::RunResult result = executor.run(scenario, options);
    result.note_not_understood(trial.not_understood);
    unit.runs.push_back(summary_of(scenario.seed, result));
    if (result.redeliveries > 0) unit.outcome.exercised = true;
    if (result.applicable) unit.outcome.applicable = true;
    if (result.valid_orders_set_aside > 0) unit.outcome.parks = true;
    if (offset > range.first && result.verdict <= worst.verdict) continue;
    worst = std::move(result);
    unit.seed = scenario.seed;
  }

  scenario.seed = unit.seed;
  std::vector<harness::Override> changes = trial.changes;
  if (unit.seed != own_seed)
    changes.push_back(harness::parse_override(fmt::format("seed={}", unit.seed)));
  unit.outcome.verdict = worst.verdict;
  unit.summary = reports::verdict_sentence(scenario, worst);
  unit.command = reports::run_command(trial.file->source(), changes);
  for (const harness::Sample& sample : std::exchange(worst.metrics.series, {})) {
    const auto at =
        std::chrono::duration_cast<std::chrono::milliseconds>(sample.at.time_since_epoch());
    unit.lag.push_back({at, sample.meter.lag});
  }
  unit.metrics = worst.metrics;
  if (trial.kind == TrialKind::story) {
    unit.diagram =
        diagram_of(executor, scenario, with_focus_on_the_cause(executor, scenario, worst));
    unit.fix = settings_that_fix(*trial.file, changes, scenario, worst);
  }
  return unit;
}

}  // namespace

std::vector<TrialSlot> slots_of(std::span<const Trial> trials) {
  std::vector<TrialSlot> slots;
  std::uint64_t runs = 0;
  for (const Trial& trial : trials) {
    const std::size_t units = std::clamp<std::size_t>(units_wanted / trials.size(), 1, trial.seeds);
    slots.push_back({trial.section, static_cast<std::uint32_t>(units)});
    runs += trial.seeds;
  }
  if (runs > harness::limits::study_runs) {
    throw InputError(
        fmt::format("--seeds: that makes {} runs, and the limit is {}; use fewer seeds",
                    fmt::group_digits(runs), fmt::group_digits(harness::limits::study_runs)));
  }
  return slots;
}

std::optional<std::vector<TrialUnit>> run_trials(std::span<const Trial> trials,
                                                 Journal<TrialUnit>* journal, unsigned jobs) {
  const std::vector<SeedRange> ranges = seed_ranges_of(trials);
  std::vector<TrialUnit> units;
  const bool has_every_unit = run_work_units(
      WorkUnits<TrialUnit>{.count = ranges.size(), .jobs = jobs, .journal = journal},
      [] { return harness::SimulatedExecutor(); },
      [&ranges](harness::SimulatedExecutor& executor, std::uint64_t number,
                Attempt /*attempt*/) -> TrialUnit {
        const SeedRange& range = ranges[number];
        if (range.trial->kind == TrialKind::crash_windows)
          return search_crash_windows(*range.trial);
        if (range.trial->kind == TrialKind::verification) return verify_strategy(*range.trial);
        return run_seeds(executor, range);
      },
      [&units](std::uint64_t /*number*/, TrialUnit unit) {
        units.push_back(std::move(unit));
        return true;
      });
  if (!has_every_unit) return std::nullopt;
  return units;
}

std::optional<std::vector<TrialUnit>> recall_trials(std::span<const TrialSlot> slots,
                                                    const Journal<TrialUnit>& journal) {
  std::vector<TrialUnit> units;
  for (const TrialSlot& slot : slots) {
    for (std::uint32_t part = 0; part < slot.units; ++part) {
      std::optional<TrialUnit> unit = journal.recall(std::to_string(units.size()));
      if (!unit) return std::nullopt;
      units.push_back(std::move(*unit));
    }
  }
  return units;
}

}  // namespace idemsim::studies

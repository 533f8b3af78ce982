// Comparisons and sweeps are lists of trials. Each trial is cut into work units, which can run on
// any thread or shard, and the units are then assembled into one result.
#pragma once

#include <chrono>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/journal.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "studies/trials/trial_result.hpp"

namespace idemsim::studies {

/// The list of the result that a trial goes into.
enum class Section : std::uint8_t {
  cells,
  windows,
  costs,
  outage,
  points,
  verified,
  shipped_costs
};

/// What a trial finds out.
enum class TrialKind : std::uint8_t {
  /// The verdict and the figures of each seed.
  figures,
  /// The same, and the diagram of the worst run.
  story,
  /// The same, and the lag over time of the worst run.
  lag,
  /// A search of every single fault.
  crash_windows,
  /// `verify`, of the strategy that the first change chooses, under the other changes.
  verification,
};

/// No fault in a crash-window map lasts longer.
inline constexpr Duration window_bound = std::chrono::minutes(10);

struct Trial {
  Section section{};
  TrialLabel label;
  std::shared_ptr<const harness::ScenarioFile> file;
  std::vector<harness::Override> changes;
  /// How many seeds to run, counting up from the scenario's own seed.
  std::uint32_t seeds = 1;
  TrialKind kind = TrialKind::figures;
  /// As `Import::not_understood`.
  std::vector<std::string> not_understood;
};

/// A `Result` has a member `add(Section, std::vector<TrialUnit>)`, which takes one trial's units.
template <class Result>
struct Study {
  /// The result before any trial has been added.
  Result heading;
  std::vector<Trial> trials;
};

/// Where a trial goes in the result, and how many work units it has.
struct TrialSlot {
  Section section{};
  std::uint32_t units = 1;
};

/// Throws an InputError if the trials add up to too many runs.
std::vector<TrialSlot> slots_of(std::span<const Trial> trials);

/// Runs the units that `journal` does not have, and returns all the units in order. The result is
/// empty if a unit was left to another shard. `journal` may be null.
std::optional<std::vector<TrialUnit>> run_trials(std::span<const Trial> trials,
                                                 Journal<TrialUnit>* journal, unsigned jobs);

/// Reads all the units from a journal, and simulates nothing. Empty if a unit is missing.
std::optional<std::vector<TrialUnit>> recall_trials(std::span<const TrialSlot> slots,
                                                    const Journal<TrialUnit>& journal);

template <class Result>
Result assemble(Result heading, std::span<const TrialSlot> slots, std::vector<TrialUnit> units) {
  auto next = std::make_move_iterator(units.begin());
  for (const TrialSlot& slot : slots) {
    heading.add(slot.section, std::vector<TrialUnit>(next, next + slot.units));
    next += slot.units;
  }
  return heading;
}

}  // namespace idemsim::studies

template <>
inline constexpr auto idemsim::harness::names<idemsim::studies::Section> =
    idemsim::harness::spellings("cells", "windows", "costs", "outage", "points", "verified",
                                "shipped-costs");

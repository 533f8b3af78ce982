// One round of a search: all its runs with one alphabet. If a run shows that the handler uses a
// service or a time limit that the alphabet lacks, the round is abandoned and another one starts
// with a larger alphabet. All the searches share this class.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/driver.hpp"
#include "harness/search/search.hpp"
#include "harness/search/search_unit.hpp"

namespace idemsim::harness {

class SearchRound {
 public:
  /// `usage` is what the strategy has been seen to do in earlier rounds.
  SearchRound(const Scenario& searched, const Usage& usage, const SearchPlan& planned,
              const SearchControl& controls);

  const Scenario& world;
  const SearchPlan& plan;
  const SearchControl& control;
  SearchResult result;

  /// Plays the scenario. Empty if the search is being interrupted.
  std::optional<Playback> play(Executor& executor, const Scenario& scenario,
                               PlayOptions options) const;

  /// Adds a run to `coverage`. `kinds` has the kind of each step after the world's own script. A
  /// failure is kept only if the run was played in full.
  void count_run(const Scenario& scenario, const std::vector<std::size_t>& kinds,
                 const RunResult& run, Coverage& coverage) const;

  /// Whether a guided search leaves this run's script without further faults.
  bool stops_after(const RunResult& run) const {
    return !run.findings.empty() && !control.goes_on_after_a_failure;
  }
  /// Whether a failure is simpler than any of its kind in `result`. Call it only in `take_unit`,
  /// or during a confirmation.
  bool would_be_simplest(Violation violation, const Complexity& complexity) const;

  /// A confirmation plays a unit again for the scenarios of its failures. That is done in order, on
  /// one thread.
  using UnitPlayer = std::function<SearchUnit(Executor&, std::uint64_t, Attempt)>;
  /// Gets `count` units from `play_unit`, and gives them to `take_unit` in order until that returns
  /// false. With `journalled`, a unit may instead be recalled or left to another shard.
  void run_units(std::uint64_t count, bool journalled, const UnitPlayer& play_unit,
                 const std::function<bool(SearchUnit)>& take_unit);

  /// Adds the next unit to the result. Returns false if the round is to end here.
  bool add_to_result(const SearchUnit& unit, Progress progress);

  /// The strategy has used a service or a time limit that the alphabet does not cover.
  bool needs_larger_alphabet() const { return needs_larger_alphabet_; }

 private:
  bool has_a_simpler_failure(const SearchUnit& unit) const;

  Usage known_usage_;
  bool needs_larger_alphabet_ = false;
};

void search_exhaustively(SearchRound& round);
void search_at_random(SearchRound& round);
void search_recoveries(SearchRound& round);
void search_generated_workloads(SearchRound& round);

}  // namespace idemsim::harness

// Plays the scripts of one unit of the exhaustive search, and adds their results to the unit.
#pragma once

#include <optional>

#include "harness/search/growing_script.hpp"
#include "harness/search/length_series.hpp"
#include "harness/search/search_round.hpp"
#include "harness/search/search_unit.hpp"

namespace idemsim::harness {

class ScriptPlayer {
 public:
  ScriptPlayer(const SearchRound& round, Executor& executor, GrowingScript& played, Attempt attempt,
               SearchUnit& filled)
      : script(played), unit(filled), round_(round), executor_(executor), attempt_(attempt) {}

  /// Plays `script` as it is now. The result is empty once the search has been interrupted.
  std::optional<Playback> play(PlayOptions options);
  std::optional<Playback> play_and_count(PlayOptions options);
  /// Adds each fault of the series to `script` in turn, unless its outcome is known.
  void play_series(const LengthSeries& series);

  GrowingScript& script;
  SearchUnit& unit;

 private:
  std::optional<Playback> play_with(const Branch& last_fault, PlayOptions options);
  std::optional<Failure> confirm(const RunResult& with_skips);
  void count(const Scenario& played, const RunResult& run);
  void keep_failure(const RunResult& run);

  const SearchRound& round_;
  Executor& executor_;
  Attempt attempt_;
};

}  // namespace idemsim::harness

// Looks for violations by adding faults to a scenario's own script.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "harness/journal.hpp"
#include "harness/search/alphabet.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct SearchPlan {
  FaultSet faults = default_faults();
  /// Every script of up to this many added faults, unless `seeds` is set.
  std::uint32_t max_faults = 1;
  /// This many random scripts, each under its own seed, counted up from the scenario's.
  std::optional<std::uint64_t> seeds;
  /// No timed fault lasts longer.
  std::optional<Duration> longest;
  /// The search ends once it has found any of these.
  ViolationSet stop_at;
  bool prune = true;
};

struct Progress {
  /// The number of faults that the exhaustive search is at, and its runs with that many.
  std::uint32_t faults = 0;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  ViolationSet found;
};

/// None of these changes what a search that runs to its end finds. `interrupted` and `sink` are
/// called on every thread.
struct SearchControl {
  unsigned jobs = 1;
  std::function<bool()> interrupted;
  std::function<void(const Progress&)> progress;
  std::function<void(const RunResult&)> sink;
  /// Shares out and keeps the random scripts, or those with the most faults. May be null.
  Journal* journal = nullptr;
};

/// What a number of runs came to.
struct Coverage {
  std::uint64_t runs = 0;
  /// Those that used up their events.
  std::uint64_t unfinished = 0;
  std::uint64_t redeliveries = 0;
  std::uint64_t runs_with_redelivery = 0;
  std::uint64_t runs_with_parked = 0;
  std::uint64_t runs_with_dead_letters = 0;
  /// The added faults that had an effect, by kind.
  std::array<std::uint64_t, fault_kind_count> fired{};
  /// By step of the scenario's own script.
  std::vector<bool> own_steps_fired;
  Usage usage;
  /// For each violation, the plainest scenario to show it: the one with the fewest faults, then the
  /// shortest, then the most crashes, and then the first.
  std::array<std::optional<Scenario>, violation_count> plainest;

  ViolationSet found() const;
  std::uint64_t faults_fired() const;
  void merge(const Coverage& later);
};

/// One step of the handler or the client against each single fault.
struct CrashWindow {
  struct Cell {
    bool tried = false;
    bool unfinished = false;
    ViolationSet violations;
  };
  sim::Phase phase{};
  Operation operation{};
  std::uint32_t ordinal = 0;
  std::array<Cell, action_count> cells{};
};

struct SearchResult {
  enum class End : std::uint8_t { covered, found, interrupted, too_many_scripts, one_shard };

  Alphabet alphabet;
  Coverage coverage;
  End end = End::covered;
  /// Of an exhaustive search: the runs with 0, 1, ... added faults, and the most faults for which
  /// every script was run.
  std::vector<std::uint64_t> runs_by_faults;
  std::optional<std::uint32_t> covered;
  /// In order of first appearance. Empty unless every single fault was tried.
  std::vector<CrashWindow> windows;
};

SearchResult search(const Scenario& world, const SearchPlan& plan, const SearchControl& control);

/// Safe only if every planned run was played to its end, an added fault fired, and each of the
/// scenario's own steps fired in some run.
Verdict verdict_of(const SearchResult& result, const SearchPlan& plan);

}  // namespace idemsim::harness

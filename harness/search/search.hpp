// Looks for violations by adding faults to a scenario's own script: every script of up to K added
// faults, or a number of random ones.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/journal.hpp"
#include "harness/engine/executor/executor.hpp"
#include "harness/search/alphabet.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// How a search that has no seeds chooses its scripts.
enum class Method : std::uint8_t {
  exhaustive,
  /// As exhaustive, but its single faults are only the typical ones; see `FaultGroups`.
  typical_faults,
  /// A further typical fault in each situation that the faults before it have led to.
  recoveries,
  /// Generated workloads in place of the scenario's own, with faults that follow what is new in
  /// them. Each slice has a seed of its own.
  generated_workloads,
};

/// What a search of recoveries has learnt, which spares one in another world some of its work.
struct KnownRecoveries {
  /// Each has had its further faults.
  std::set<std::uint64_t> situations;
  /// The first faults, each with its situation, that led to nothing that another had not led to.
  std::set<std::uint64_t> redundant_faults;
};

/// What to search.
struct SearchPlan {
  FaultSet faults = default_faults();
  /// Play every script of up to this many added faults, unless `seeds` is set.
  std::uint32_t max_faults = 1;
  /// Play this many random scripts instead, each with its own seed.
  std::optional<std::uint64_t> seeds;
  /// No timed fault lasts longer than this.
  std::optional<Duration> longest;
  /// The search ends as soon as it has found any of these violations.
  ViolationSet stop_at;
  /// Leave out a script of several faults if another script is known to have the same outcome.
  bool prune = true;
  /// Leave out single faults in that way too. The crash-window map then has gaps.
  bool prune_single_faults = false;
  /// Play every retry of every run, and merge no states. This is slower, and is what the shortcuts
  /// are tested against.
  bool plain = false;
  /// The seeds of the random scripts count up from this. If empty, from the scenario's own seed.
  std::optional<std::uint64_t> first_seed;
  /// If empty, a user's own handler gets the ladder. A built-in strategy needs none, because it
  /// declares all its time limits.
  std::optional<Ladder> ladder;
  /// An exhaustive search can be cut into `slices` searches, which between them play every script.
  /// This one plays those whose first fault falls to number `slice`, and the run with no fault.
  std::uint32_t slice = 0;
  std::uint32_t slices = 1;
  /// What the strategy has been seen to use before. The search need not start again to add that.
  Usage known_usage;
  Method method = Method::exhaustive;
  /// How many events the generated workloads may take, or in a search of recoveries the scripts
  /// with several faults.
  std::uint64_t budget = 0;
  KnownRecoveries known_recoveries;
  /// Whether a generated workload may have these.
  bool has_second_payments = false;
  bool has_cancellations = false;
};

struct Progress {
  /// The number of faults that the exhaustive search has come to. `done` and `total` count its runs
  /// with that many faults.
  std::uint32_t faults = 0;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
  ViolationSet found;
};

struct SearchUnit;

/// How to run a search. `interrupted` and `on_run` are called on every thread.
struct SearchControl {
  unsigned jobs = 1;
  std::function<bool()> interrupted;
  std::function<void(const Progress&)> progress;
  /// Gets each scenario that is played, with its result.
  std::function<void(const Scenario&, const RunResult&)> on_run;
  /// If set, it shards and records the random scripts, or the scripts with the most faults.
  idemsim::Journal<SearchUnit>* journal = nullptr;
  ExecutorFactory make_executor = make_simulated_executor;
  /// As `PlayOptions::record_lines`, for `on_run`.
  bool record_lines = false;
  /// If set, runs record their behaviour. A failing run for which this returns true is not played
  /// again in full, so `on_run` may then get one whose retries were skipped.
  std::function<bool(const Scenario&, const RunResult&)> is_a_known_failure;
  /// A guided search adds no fault to a script that fails already, unless this is set.
  bool goes_on_after_a_failure = false;
};

/// The totals of a number of runs.
struct Coverage {
  std::uint64_t runs = 0;
  /// The runs that used up their budget of events.
  std::uint64_t unfinished = 0;
  /// The scripts that failed with skipped retries, and could not be made to fail in full.
  std::uint64_t not_fired = 0;
  /// The runs in which retries were skipped. If there are any, `redeliveries` is an estimate.
  std::uint64_t runs_with_skips = 0;
  /// The scripts that were not played, because a run that was played showed what they would do.
  std::uint64_t merged = 0;
  std::uint64_t redeliveries = 0;
  std::uint64_t runs_with_redelivery = 0;
  std::uint64_t runs_with_parked = 0;
  std::uint64_t runs_with_dead_letters = 0;
  /// How many added faults of each kind had an effect.
  std::array<std::uint64_t, fault_kind_count> fired{};
  /// For each step of the scenario's own script, whether it fired in any run.
  std::vector<bool> own_steps_fired;
  /// In some run, a step of the scenario's own script had an effect, or there is no such script.
  bool own_script_had_effect = false;
  /// In some run, a valid order reached the topic.
  bool had_valid_order = false;
  Usage usage;
  /// The violations of the scripts that `not_fired` counts.
  ViolationSet not_reproduced;
  /// For each violation, the simplest scenario that showed it; see `Complexity`. Of equally simple
  /// ones, the first is kept.
  std::array<std::optional<Scenario>, violation_count> simplest_failure;

  ViolationSet found() const;
  std::uint64_t faults_fired() const;
  void keep_if_simpler(Violation violation, const Scenario& scenario);
  void merge(const Coverage& later);
};

/// A row of the crash-window map: what each single fault does before or after one call.
struct CrashWindow {
  struct Cell {
    bool tried = false;
    bool unfinished = false;
    ViolationSet violations;
    /// In some run, a valid order was parked or dead-lettered.
    bool parks = false;
  };

  sim::Phase phase{};
  Operation operation{};
  std::uint32_t ordinal = 0;
  /// Indexed by action.
  std::array<Cell, action_count> cells{};
};

struct SearchResult {
  enum class End : std::uint8_t { covered, found, interrupted, too_many_scripts, one_shard };

  Alphabet alphabet;
  Coverage coverage;
  End end = End::covered;
  /// For an exhaustive search: how many runs had 0, 1, ... added faults, and the highest number of
  /// faults for which every script was played.
  std::vector<std::uint64_t> runs_by_faults;
  std::optional<std::uint32_t> covered;
  /// For a search of recoveries: how many scripts in a new situation it had no budget for.
  std::uint64_t left_out = 0;
  KnownRecoveries recoveries;
  /// The message of the first generated workload in which a Lua bug showed with no fault. Such a
  /// run has no result.
  std::string lua_bug;
  /// In the order in which the calls first came. Empty unless every single fault was tried.
  std::vector<CrashWindow> windows;
};

/// What the strategy uses on one order, with no fault and after each failed call and each crash.
Usage usage_on_error_paths(const Scenario& world, const SearchControl& control);

SearchResult search(const Scenario& world, const SearchPlan& plan, const SearchControl& control);

/// Safe only if every planned run was played to its end, an added fault had an effect, a valid
/// order reached the topic, and the scenario's own script fired in full and had an effect.
Verdict verdict_of(const SearchResult& result, const SearchPlan& plan);

/// `world` under that seed, with the faults that a random search adds for that seed.
Scenario with_random_faults(const Scenario& world, SearchPlan plan, std::uint64_t seed);

}  // namespace idemsim::harness

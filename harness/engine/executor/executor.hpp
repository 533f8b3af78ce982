// An executor plays a scenario, and the same scenario always in the same way. The exhaustive
// search, the random search and the shrinker see nothing of the engine but this header.
//
// This is not idemsim::Executor, which is the Asio executor of a handler's coroutine.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "harness/spec/fault_kind.hpp"
#include "harness/spec/fault_point.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// Called at each fault point. A step that it returns must have the point's trigger. That step is
/// added to the run's own copy of the script and fires at once, just as it would if the scenario
/// were played again with it.
using FaultHook = std::function<std::optional<Step>(const FaultPoint&)>;

struct PlayOptions {
  /// If set, `Playback::points` lists the fault points from this number on.
  std::optional<std::uint64_t> record_points_from;
  FaultHook hook;
  /// Asked from time to time. If it returns true, the run ends as `Ending::interrupted`.
  std::function<bool()> interrupted;
  /// Fill in `RunResult::lines_reached`, if the executor can see into the handler.
  bool record_lines = false;
  /// Fill in `RunResult::behaviour` and `FaultPoint::situation`. Of a job's calls for no order,
  /// `Playback::points` then lists only the first in each situation.
  bool record_behaviour = false;
  /// If set, the executor may jump over the middle of a long retry loop. This is how many steps at
  /// the start of the script were written for a run that is played in full. The triggers of later
  /// steps count only the calls that are played, as those of this run's fault points do.
  std::optional<std::size_t> skip_repeats_with_exact_steps;
  /// If set, the executor may fill in `FaultPoint::state`. This is the most that further faults can
  /// add to the length of the run. What expires later than that counts as kept for ever.
  std::optional<Duration> state_horizon;
  /// If set, the executor may fill in `Playback::still_stretches`.
  bool record_still_stretches = false;
};

/// Of a call that is retried with no fault and no rebalance in between, `Playback::points` lists
/// this many attempts: the first ones, and the last.
inline constexpr int listed_with_no_fault = 8;
inline constexpr int listed_after_a_fault = 3;
/// After a fault, further calls of one kind in one delivery are taken for a retry loop.
inline constexpr std::uint32_t calls_before_a_loop = 32;

struct Stretch {
  Time from;
  Time to;
};

struct Playback {
  RunResult result;
  /// In the order in which they were passed.
  std::vector<FaultPoint> points;
  /// The run passed too many distinct points to list, so `points` is empty.
  bool too_many_points = false;
  /// The steps that the hook added. They follow the scenario's own in `result`'s numbering.
  std::vector<Step> added_steps;
  /// Stretches of time in which the run only waited, or only repeated itself.
  std::vector<Stretch> still_stretches;
};

/// An executor is used by one thread at a time.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual Playback play(const Scenario& scenario, const PlayOptions& options) = 0;
};

/// Called once for each thread that needs an executor.
using ExecutorFactory = std::function<std::unique_ptr<Executor>()>;

std::unique_ptr<Executor> make_simulated_executor();

}  // namespace idemsim::harness

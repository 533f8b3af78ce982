// How far the clock jumps when everything is idle.
//
// Every step wakes each periodic thread, and so costs a few milliseconds. Steps are therefore short
// only just after something new has happened, and grow while the service merely waits or retries. A
// wait ends at the first step that passes it, so long steps slow a retry loop down. They never make
// it take more attempts than it would in real time.
#pragma once

#include <cstdint>
#include <optional>

#include "base/duration.hpp"

namespace idemsim::live {

/// A stretch of the world's time that was passed in one jump, and in which nothing ran.
struct Leap {
  Duration from{};
  Duration to{};
};

struct Pace {
  /// A step is at most this fraction of the time since the last change.
  std::int64_t fineness = 4;
  Duration shortest_step = std::chrono::milliseconds(50);
  /// A wait of up to this many of the longest steps has no leap, unless it is over 3h30m.
  std::int64_t most_steps = 120;
  /// A leap skips retries. So if this is not 0, and an order is unfinished, a fault has up to this
  /// many steps however short it is. What they do not reach is passed in leaps of an hour.
  std::int64_t steps_for_retries = 0;

  static Pace quick() { return {}; }
  static Pace fine() { return {64, std::chrono::milliseconds(20), 6'000, 7'500}; }
};

/// Where the clock stands.
struct Situation {
  /// Since the last thing that was not a repeat, such as a fault, a record or a rebalance.
  Duration since_a_change{};
  /// Since the script last did something.
  Duration since_the_script{};
  Duration since_a_leap{};
  /// Until the next thing that idemsim does or looks at, if there is one.
  std::optional<Duration> until_next_event;
  /// Heartbeats still come in time with steps of this length.
  Duration longest_step{};
  /// No order is unfinished or left to a job, and the group is stable.
  bool is_at_rest = false;
  /// A fault has begun, and has yet to end.
  bool is_in_a_fault = false;
};

/// The longest step in a `wait` that has so many `steps` for retries.
Duration step_for_retries(std::int64_t steps, Duration wait, Duration longest_step);
Duration next_step(const Pace& pace, const Situation& situation);
/// Zero if a step is due instead. A leap ends a little before the next event, so that the service
/// sees the new time, runs its overdue jobs and connects again.
Duration next_leap(const Pace& pace, const Situation& situation);

}  // namespace idemsim::live

// Jumps over the middle of a retry loop. A day-long outage makes a consumer do the same thing
// 86,400 times, and only the first and the last of those can matter.
//
// The run is watched in windows of growing length. It repeats if nothing has changed, and two
// consecutive windows hold the same actions. The clock and the loop's own timers then move forward
// by a whole number of cycles, to one window before the next thing that could end the loop.
// Latencies vary, so the run is one that could have happened, and not the very one that its seed
// gives when it is played in full.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/engine/world/world.hpp"

namespace idemsim::harness {

class RepeatSkipper {
 public:
  explicit RepeatSkipper(World& world) : world_(world) {}

  /// Whether `look` has anything to do. Ask this between events.
  bool is_due() const { return world_.scheduler.events(sim::Lane::foreground) >= next_look_; }
  /// Ends the current window, and jumps if the run repeats. No jump passes `limit`, which with
  /// `only_jobs_run` is the end of the run.
  void look(Time limit, bool only_jobs_run);
  /// For the latest jump, the time from which the run was seen to repeat.
  Time repeating_since() const { return repeating_since_; }

 private:
  /// The world as it was when the current window was opened.
  struct WindowStart {
    Time at;
    std::vector<Time> timers;
    std::vector<Ledger::Account> accounts;
    std::uint64_t redis_writes = 0;
  };

  /// How many events are played with no change before the first window, and in that window.
  static constexpr std::uint64_t lead_in_events = 20;
  static constexpr std::uint64_t first_window_events = 24;
  /// A job that finds no work takes only three events, and has no back-off to settle into.
  static constexpr std::uint64_t first_window_of_jobs = 12;
  /// How many events a look is put off for, while the loop holds a lock in Redis.
  static constexpr std::uint64_t longest_lock_events = 40;

  void start_again(bool only_jobs_run);
  void open_window();
  bool waits_for_a_redis_key_to_go() const;
  bool redis_is_as_it_was() const;
  void jump_if_repeating(Time limit, bool only_jobs_run);
  void add_estimated_counts(Duration skipped, Duration window);

  World& world_;
  std::uint64_t next_look_ = lead_in_events;
  std::uint64_t changes_ = 0;
  std::uint64_t window_events_ = first_window_events;
  /// When the run was last seen to have changed, and how many Redis keys there were then.
  Time unchanged_since_;
  std::size_t redis_keys_ = 0;
  WindowStart window_;
  Time repeating_since_;
};

}  // namespace idemsim::harness

// Records what a run does during two consecutive windows of time, so that the engine can tell when
// the run only repeats itself. Nothing in it affects the run.
//
// The models report three things:
// - a change, which is anything that the next cycle of a loop would not simply do again, such as a
//   committed row or an attempt that counts towards a limit;
// - an action, such as a call or a trace event, under a key that leaves out the time;
// - a deadline that they compare with the clock without setting a timer for it.
#pragma once

#include <cstdint>
#include <optional>

#include <boost/container/flat_map.hpp>

#include "idemsim/time.hpp"

namespace idemsim::sim {

class ActivityLog {
 public:
  void note_change() { ++changes_; }
  std::uint64_t changes() const { return changes_; }

  /// The functions below do nothing unless a window is open. Ask first, to save computing a key.
  bool recording() const { return recording_; }
  void note_action(std::uint64_t key, Time now);
  /// For background work, such as a heartbeat. It has a period of its own, which says nothing about
  /// the period of the loop.
  void note_background_action(std::uint64_t key);
  /// `place` identifies the code and the client that will act once `deadline` has passed.
  void note_deadline(std::uint64_t place, Time deadline);
  /// For a deadline that no loop sets again in each cycle.
  void note_fixed_deadline(Time deadline);

  /// Opens a window. If one is open, that becomes the previous window.
  void open_window();
  void stop_recording();
  std::uint64_t windows_opened() const { return windows_opened_; }

  struct Repetition {
    /// The mean time between two occurrences of the rarest action.
    Duration period;
    /// The earliest deadline that stayed the same throughout the window.
    Time first_deadline;
  };
  /// Empty unless both windows hold the same actions, and the open one holds each at least twice.
  std::optional<Repetition> repetition() const;
  /// The longest mean period among the actions that the open window holds so many times.
  std::optional<Duration> period_of_an_action_seen(std::uint64_t times) const;

 private:
  struct Entry {
    /// Zero for a background action or a deadline.
    std::int64_t count = 0;
    Time first;
    Time last;
    std::optional<Time> deadline;
    bool deadline_moved = false;
  };
  using Window = boost::container::flat_map<std::uint64_t, Entry>;

  Entry& entry_for(std::uint64_t key);

  std::uint64_t changes_ = 0;
  std::uint64_t windows_opened_ = 0;
  bool recording_ = false;
  Window previous_;
  Window current_;
};

}  // namespace idemsim::sim

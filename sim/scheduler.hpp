// Virtual time. The clock jumps from one event to the next, in order of time and then of creation.
//
// Events travel in one of two lanes. The background lane carries the traffic of a system with
// nothing to do, such as heartbeats. It is left out of the event count, and its owners may skip
// whole cycles of it up to `next_foreground()`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "idemsim/time.hpp"

namespace idemsim::sim {

inline constexpr Time never = Time::max();

enum class Lane : std::uint8_t { foreground, background };

class Process;
class Scheduler;

/// An event that can be moved or withdrawn. It runs as part of its process: late if that is
/// paused, and not at all if it is dead.
class Timer {
 public:
  template <class Action>
  Timer(Process& owner, Action action)
      : owner_(&owner), action_(std::move(action)), rank_(next_rank(owner)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  void arm(Time at, Lane lane = Lane::foreground);
  void arm(Process& owner, Time at, Lane lane);

  /// Arms a background event that runs last in its instant, at a rank fixed when the timer was
  /// made. The order of events then does not depend on how many earlier cycles were skipped.
  void arm_on_grid(Time at);

  void cancel() {
    if (armed()) withdraw();
  }
  bool armed() const { return place_ != Place::nowhere; }
  Time due() const { return due_; }
  Lane lane() const { return lane_; }

 private:
  friend class Process;
  friend class Scheduler;
  enum class Place : std::uint8_t { nowhere, queued, held };

  static std::uint64_t next_rank(Process& owner);
  void withdraw();

  Process* owner_;
  std::function<void()> action_;
  std::uint64_t rank_;
  Time due_;
  std::uint32_t slot_ = 0;
  Lane lane_ = Lane::foreground;
  Place place_ = Place::nowhere;
  bool pooled_ = false;
};

class Scheduler {
 public:
  Scheduler() = default;
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() = default;

  Time now() const { return now_; }
  Time next_event() const { return std::min(next_in(Lane::foreground), next_in(Lane::background)); }
  Time next_foreground() const { return next_in(Lane::foreground); }
  Time last_foreground() const { return last_foreground_; }
  std::uint64_t events(Lane lane) const { return events_[static_cast<std::size_t>(lane)]; }

  /// Runs the next event, and then whatever it deferred.
  void step();

  /// Runs `action` once the current event has returned, before any other event.
  void defer(std::function<void()> action) { deferred_.push_back(std::move(action)); }
  void run_deferred();
  /// Destroys deferred work unrun, which is all that the unwinding of a coroutine needs.
  void discard_deferred();

 private:
  friend class Process;
  friend class Timer;

  struct Entry {
    Time at;
    std::uint64_t order;
    Timer* timer;

    bool before(const Entry& other) const {
      // One wide comparison has no branch to mispredict.
      __extension__ using Wide = unsigned __int128;
      const auto key = [](const Entry& entry) {
        return Wide{static_cast<std::uint64_t>(entry.at.time_since_epoch().count())} << 64U |
               entry.order;
      };
      return key(*this) < key(other);
    }
  };
  // A binary heap whose timers know their slot. Nearly every timeout is cancelled, and the
  // standard heaps would keep each until it fell due.
  using Heap = std::vector<Entry>;

  Heap& heap(Lane lane) { return heaps_[static_cast<std::size_t>(lane)]; }
  Time next_in(Lane lane) const {
    const Heap& entries = heaps_[static_cast<std::size_t>(lane)];
    return entries.empty() ? never : entries.front().at;
  }
  void insert(Timer& timer, Time at, Lane lane, std::uint64_t order);
  void remove(Timer& timer);
  static void rise(Entry* heap, std::size_t slot, const Entry& entry);
  void run_once(Process& owner, Time at, std::function<void()> action);
  void fire(Timer& timer);
  void withdraw_timers_of(const Process& owner);

  Time now_;
  Time last_foreground_;
  std::uint64_t next_order_ = 0;
  std::array<Heap, 2> heaps_;
  std::array<std::uint64_t, 2> events_{};
  std::vector<std::function<void()>> deferred_;
  std::vector<std::unique_ptr<Timer>> pool_;
  std::vector<Timer*> spare_;
};

}  // namespace idemsim::sim

// Makes time pass in a real world: it serves the proxies while anything runs, and moves the clock
// when nothing does.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "live/clock/moved_clock.hpp"
#include "live/clock/pace.hpp"
#include "live/proxy/sockets.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

class Timekeeper {
 public:
  enum class Mode : std::uint8_t { real_time, steps, steps_and_leaps };

  Timekeeper(boost::asio::io_context& io, MovedClock& clock, TrafficObserver& observer)
      : io_(io), clock_(clock), observer_(observer), world_(observer.world) {}

  /// Waits a moment, or makes one jump, unless `holds()`. It asks that only when the service has
  /// had its turn after the last jump, and at once if `is_the_first` is set.
  bool take_a_turn(const std::function<bool()>& holds, bool is_the_first);
  /// Ends at the next turn.
  Awaitable<> next_turn();
  /// The clock does not jump while the result exists.
  std::shared_ptr<void> hold() const { return holds_; }
  void on_event(const Trace::Entry& entry);
  /// As for the beginning of a case.
  void note_the_script() { last_change_ = last_of_the_script_ = clock_.now(); }

  bool moves() const { return mode != Mode::real_time; }
  Duration longest_step() const;
  /// Whether a job makes up for each run that a leap has skipped. Later leaps would take minutes,
  /// so they move only the time of day.
  bool has_a_fixed_rate_job() const { return has_a_fixed_rate_job_; }

  Mode mode = Mode::real_time;
  Pace pace;
  /// A server is starting.
  bool is_held = false;
  /// If nothing happens, the case has nothing to look at before this time.
  std::optional<Time> horizon;
  /// As in a Situation.
  bool is_at_rest = false;
  /// Called after each leap, with the world's times.
  std::function<void(Leap)> on_leap = [](Leap /*leap*/) {};

 private:
  bool may_jump();
  void refuse_a_long_wait() const;
  bool is_spinning();
  void jump();
  void leap(Duration length);
  void nap();

  boost::asio::io_context& io_;
  MovedClock& clock_;
  TrafficObserver& observer_;
  harness::World& world_;
  boost::asio::steady_timer turns_{io_, Clock::time_point::max()};
  boost::asio::steady_timer nap_{io_};
  std::shared_ptr<bool> holds_ = std::make_shared<bool>();

  /// These three are on the moved clock, and the next three on the real one.
  Clock::time_point last_change_;
  Clock::time_point last_of_the_script_;
  Clock::time_point last_leap_;
  Clock::time_point last_jump_;
  Clock::time_point last_check_;
  Clock::time_point last_look_;
  bool has_settled_ = true;
  /// No message cut the last nap short.
  bool was_quiet_ = true;

  /// The service's CPU time when it was last seen to be busy for long.
  std::optional<std::chrono::nanoseconds> cpu_time_when_busy_;
  bool is_known_to_spin_ = false;

  bool has_leapt_ = false;
  /// Set from the first leap, which is a short one, until the service has caught up with it.
  std::optional<JobObserver::Runs> runs_before_the_trial_;
  bool has_a_fixed_rate_job_ = false;
};

}  // namespace idemsim::live

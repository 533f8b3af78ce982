// One clock for the service, the servers and the proxies. It runs as the real one does, and can
// also jump forward. That is safe only while nothing runs, which `look` finds out.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <vector>

#include "live/clock.hpp"
#include "live/clock/clock_follower.hpp"
#include "live/servers/workspace.hpp"

namespace idemsim::live {

struct LaunchOptions;

enum class Jump : std::uint8_t {
  /// It is short enough that no heartbeat comes too late.
  step,
  /// For all but the broker, as if their machines had been suspended.
  leap,
  /// The same for the time of day alone, so that no task falls due.
  leap_of_the_calendar,
};

class MovedClock {
 public:
  /// Writes the library that is preloaded into a temporary folder.
  MovedClock();

  Clock::time_point now() const { return Clock::now() + lead(); }
  std::chrono::system_clock::time_point time_of_day() const {
    return std::chrono::system_clock::now() + std::chrono::floor<std::chrono::microseconds>(lead());
  }

  /// The sum of all steps.
  std::chrono::nanoseconds stepped() const { return stepped_; }

  /// Makes a command follow this clock for as long as the result exists. Give the result its `root`
  /// when the command has been started.
  std::shared_ptr<ClockFollower> add(ClockFollower::Kind kind, LaunchOptions& launch);

  void jump(Jump kind, std::chrono::nanoseconds length);
  /// Call this often, since a wait that began before a jump does not end on time by itself.
  void wake_those_due();

  /// With `ignores_running`, the service's threads may run, but must not wait in real time.
  Busy look(bool ignores_running = false);
  /// Why `look` last gave Busy::waiting_in_real_time, as a clause about the service.
  const std::string& real_wait() const { return real_wait_; }
  std::chrono::nanoseconds cpu_time_of_the_service();

 private:
  std::chrono::nanoseconds lead() const { return stepped_ + leapt_ + calendar_lead_; }
  std::vector<std::shared_ptr<ClockFollower>> followers();
  void tell(ClockFollower& follower) const;
  /// Returns whether a follower has one. `have_been_idle` is as for NewThreads::take.
  bool adopt_new_threads(bool have_been_idle);

  Workspace files_;
  std::filesystem::path folder_ = files_.folder("clock");
  std::vector<std::weak_ptr<ClockFollower>> followers_;
  std::shared_ptr<ClockFollower> own_threads_;
  int launches_ = 0;
  std::chrono::nanoseconds stepped_{};
  std::chrono::nanoseconds leapt_{};
  std::chrono::nanoseconds calendar_lead_{};
  NewThreads new_threads_;
  pid_t newest_when_last_idle_ = 0;
  std::string real_wait_;
};

}  // namespace idemsim::live

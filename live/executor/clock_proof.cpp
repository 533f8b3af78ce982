#include "live/executor/clock_proof.hpp"

#include <algorithm>

namespace idemsim::live {

// No step is taken while a thread waits in real time, so such a service never comes to the end of
// this. The heartbeats show up one that does not run under the command at all, as in a container.
std::string try_the_clock(RealWorld& real) {
  using namespace std::chrono_literals;
  Timekeeper& timekeeper = real.timekeeper;
  GroupObserver& group = real.observer.group;
  const Duration enough = std::min<Duration>(group.timeouts.session * 9 / 10, 1min);

  group.heartbeats.clear();
  timekeeper.mode = Timekeeper::Mode::steps;
  timekeeper.note_the_script();
  const Clock::time_point began = real.clock.now();
  Clock::time_point last_step = Clock::now();
  std::chrono::nanoseconds stepped{};
  real.wait_until([&] {
    if (real.clock.stepped() != stepped) last_step = Clock::now();
    stepped = real.clock.stepped();
    return stepped >= enough ||
           Clock::now() - last_step > (real.clock.real_wait().empty() ? 30s : 5s) ||
           real.clock.now() - began > 10 * enough + 1min;
  });
  const bool has_kept_up = std::ranges::all_of(
      real.consumers.running(), [&group](sim::HostId host) { return group.heartbeats[host] >= 2; });
  if (stepped >= enough && has_kept_up) return "";

  timekeeper.mode = Timekeeper::Mode::real_time;
  if (stepped >= enough) return "it sends no heartbeats to Kafka when the clock moves";
  return real.clock.real_wait().empty() ? "it is never idle" : real.clock.real_wait();
}

}  // namespace idemsim::live

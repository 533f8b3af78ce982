#include "live/traffic/job_observer.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::live {

using namespace std::chrono_literals;

bool JobObserver::is_the_listeners(std::uint64_t place) const {
  const auto orders = orders_at_.find(place);
  return !is_a_job(place) && orders != orders_at_.end() &&
         orders->second >= (was_seen_at_start_up(place) ? 2 : 1);
}

// A fault can only lengthen the gap between two runs, and a very short gap is a loop in one run.
// The world's clock stands at 0 until the first order, so earlier runs cannot be timed.
void JobObserver::on_run(std::uint64_t place, sim::HostId host, Time now) {
  ++runs_[{place, host}];
  Job& job = jobs_[place];
  const Time last = std::exchange(job.last_run[host], now);
  if (last != Time() && now - last > 100ms)
    job.period = std::min(job.period.value_or(Duration::max()), now - last);
}

void JobObserver::on_result(std::uint64_t place, bool found_something) {
  Job& job = jobs_[place];
  (found_something ? job.has_found_something : job.has_found_nothing) = true;
}

Duration JobObserver::longest_period() const {
  Duration longest{};
  for (const auto& [place, job] : jobs_) {
    if (job.has_found_something) longest = std::max(longest, job.period.value_or(0s));
  }
  return std::min<Duration>(longest, 10min);
}

std::uint64_t JobObserver::most_runs_since(Runs earlier) const {
  std::uint64_t most = 0;
  for (const auto& [job, count] : runs_) most = std::max(most, count - earlier[job]);
  return most;
}

}  // namespace idemsim::live

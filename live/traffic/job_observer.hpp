// The calls that a service also makes while it has no order: those of an outbox relay, a scheduled
// job or a health check. They are all called jobs here, and are known by their `Call::place`.
#pragma once

#include <map>
#include <set>

#include "models/common/environment.hpp"
#include "models/common/workload.hpp"

namespace idemsim::live {

class JobObserver {
 public:
  /// How often each job has run on each instance.
  using Runs = std::map<std::pair<std::uint64_t, sim::HostId>, std::uint64_t>;

  void on_call_at_start_up(std::uint64_t place) { seen_at_start_up_.insert(place); }
  bool was_seen_at_start_up(std::uint64_t place) const { return seen_at_start_up_.contains(place); }

  /// An order with no fault has led to this call. If the call also ran at start-up, it may be a job
  /// that fell due by chance, so it is taken for the listener's only after a second such order.
  void on_call_for_an_order(std::uint64_t place) { ++orders_at_[place]; }
  bool is_the_listeners(std::uint64_t place) const;

  /// From now on, calls from this place are a job's.
  void on_run(std::uint64_t place, sim::HostId host, Time now);
  void on_result(std::uint64_t place, bool found_something);
  bool is_a_job(std::uint64_t place) const { return jobs_.contains(place); }
  /// Whether the job has ever found nothing to do.
  bool is_a_poll(std::uint64_t place) const { return jobs_.at(place).has_found_nothing; }

  /// True only the first time. A job runs for ever, and an order must be able to end.
  bool give_to(PaymentId order, std::uint64_t place) { return given_.emplace(order, place).second; }

  /// The longest period among the jobs that have done some work, up to 10 minutes.
  Duration longest_period() const;
  const Runs& runs() const { return runs_; }
  std::uint64_t most_runs_since(Runs earlier) const;

 private:
  struct Job {
    std::map<sim::HostId, Time> last_run;
    std::optional<Duration> period;
    bool has_found_something = false;
    bool has_found_nothing = false;
  };

  std::map<std::uint64_t, Job> jobs_;
  Runs runs_;
  std::set<std::uint64_t> seen_at_start_up_;
  std::map<std::uint64_t, int> orders_at_;
  std::set<std::pair<PaymentId, std::uint64_t>> given_;
};

}  // namespace idemsim::live

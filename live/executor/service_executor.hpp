// All that the search of a service asks of whatever runs that service. Only plain values pass
// through it, so the search can be tested with no server.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/driver.hpp"
#include "base/source_line.hpp"
#include "live/executor/case_summary.hpp"
#include "live/traffic/job_observer.hpp"

namespace idemsim::live {

/// What the orders with no fault have shown of the service.
struct Baseline {
  std::vector<SeenPoint> points;
  std::vector<SeenPoint> points_of_the_first_order;
  Duration session_timeout{};
  /// As max.poll.interval.ms.
  Duration poll_interval{};
  /// The TTL of each kind of Redis key that an order writes.
  std::map<std::string, Duration> times_to_live;
  /// How long to wait after an order's last call, in case there is another.
  Duration quiet{};
  /// If the service does not follow the clock all the way: the longest fault that can be played,
  /// and why, as a clause.
  Timeout longest_fault;
  std::string why_not_longer;
  /// As in a Timekeeper.
  bool has_a_fixed_rate_job = false;
  /// The clock steps by no more than this.
  Duration longest_step = std::chrono::seconds(5);
  Platform platform = Platform::other;
};

/// A retry or a background job has repeated an effect after its case seemed to be over.
struct LateRepeat {
  PlannedCase planned;
  std::vector<Harm> harms;
};

/// What has been seen that no case accounts for.
struct Unexplained {
  /// Of the orders that had no fault of their own.
  std::set<Harm> harms;
  /// As in a TrafficObserver.
  std::set<std::string> unmatched_requests;
  std::set<std::string> unclear_effects;
};

class ServiceExecutor : public CaseExecutor<PlannedCase, CaseSummary> {
 public:
  /// Starts the service, and plays orders with no fault. Throws an InputError if the service does
  /// not work. Returns nothing if it is interrupted.
  virtual std::optional<Baseline> start() = 0;
  virtual bool is_interrupted() const = 0;

  virtual const CallLog& calls() const = 0;
  virtual const JobObserver& jobs() const = 0;
  virtual Unexplained unexplained() const = 0;
  /// The lines of the listener that no instance has run, in order. Empty if that is not known.
  virtual std::vector<SourceLine> unreached_lines() const = 0;
  /// Takes in what an earlier process had seen when it stored this case.
  virtual void resume_from(const CaseSummary& stored) = 0;

  /// Plays an order with no fault, and watches it for `wait` after its last call.
  virtual std::vector<SeenPoint> watch_an_order(Duration wait) = 0;
  /// Whether each order of a case that has ended has by now had its effects, or been set aside.
  virtual bool has_caught_up_with(const PlayedCase& played) = 0;
  /// Counts the effects of every order again. Unless it `may_wait`, it goes by what has been
  /// counted so far.
  virtual std::vector<LateRepeat> late_repeats(bool may_wait) = 0;

 protected:
  ~ServiceExecutor() = default;
};

}  // namespace idemsim::live

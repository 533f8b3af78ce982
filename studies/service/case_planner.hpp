// Plans faults at each call that the service makes, as the cases show more of its calls.
#pragma once

#include "live/executor/service_executor.hpp"
#include "studies/service/call_account.hpp"
#include "studies/service/fault_menu.hpp"

namespace idemsim::studies {

class CasePlanner {
 public:
  /// `max_faults` is as in the ServiceRequest.
  CasePlanner(const FaultMenu& menu, CallAccount& account, std::optional<std::uint32_t> max_faults)
      : menu_(menu), account_(account), max_faults_(max_faults) {}

  /// Each world as it is, every single fault at the calls of one order, and a few faults at the
  /// calls of an instance's first order.
  std::vector<live::PlannedCase> first_cases(
      const live::Baseline& baseline, std::span<const harness::SearchWorld* const> worlds = {});
  /// A few faults at each call of a harmless case that has none planned yet. If the case was a
  /// world as it is, also a few on its second order. If it had one fault, also that fault in other
  /// lengths, and a second one at each call of the recovery.
  std::vector<live::PlannedCase> cases_after(const live::PlannedCase& planned,
                                             const live::CaseSummary& summary);
  /// Every single fault at the new calls of an order that was watched for `wait`, and so has shown
  /// the slow jobs. A job's call that this order has not led to needs the fault that it followed.
  std::vector<live::PlannedCase> cases_for_late_calls(std::span<const live::SeenPoint> points,
                                                      Duration wait);

  /// The call has turned out to be a job's, so the faults that were planned for it cannot strike.
  void forget(const live::SeenPoint& point);

 private:
  /// A server, how it fails, and the call with which the service goes on when it is back. Outages
  /// that have these in common meet the same retry budget, so only the first is played until that
  /// ends.
  using RetryLoop = std::tuple<Service, sim::Outage, std::uint64_t>;
  /// A service cannot tell two outages apart if they have all this in common, as do those that
  /// begin inside one SQL transaction.
  struct OutageGroup {
    std::string world;
    RetryLoop loop;
    Duration length{};
    live::CallKey last_lasting_write = 0;

    friend bool operator<(const OutageGroup& left, const OutageGroup& right) {
      return std::tie(left.world, left.loop, left.length, left.last_lasting_write) <
             std::tie(right.world, right.loop, right.length, right.last_lasting_write);
    }
  };

  bool is_new(const live::SeenPoint& point) const {
    return !considered_.contains({point.key, point.trigger.phase});
  }
  std::vector<live::PlannedCase> faults_at_the_event(const live::PlannedCase& world,
                                                     std::vector<live::SeenPoint> points);
  void plan_other_lengths(const live::PlannedCase& planned, const live::CaseSummary& summary,
                          std::vector<live::PlannedCase>& cases);
  void plan_in_the_recovery(const live::PlannedCase& planned, const live::CaseSummary& summary,
                            std::vector<live::PlannedCase>& cases);
  void plan_at(const live::PlannedCase& leads_there, const live::SeenPoint& point,
               std::vector<live::PlannedCase>& cases);
  void note(std::span<const live::SeenPoint> points, std::span<const live::PlannedCase> cases);

  const FaultMenu& menu_;
  CallAccount& account_;
  std::optional<std::uint32_t> max_faults_;
  std::set<std::pair<live::CallKey, sim::Phase>> considered_;
  std::set<RetryLoop> retry_loops_;
  std::set<OutageGroup> outages_;
  /// Each is the last lasting write before a fault, and then the calls after it.
  std::set<std::vector<live::CallKey>> recovery_paths_;
  /// The calls of jobs that were seen after a fault, which they may or may not need.
  std::map<live::CallKey, std::pair<live::PlannedCase, live::SeenPoint>> jobs_after_a_fault_;
};

}  // namespace idemsim::studies

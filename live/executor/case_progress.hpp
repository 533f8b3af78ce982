// Decides when a case is over: when its orders are done and the service is quiet, or when they have
// made no progress for too long.
#pragma once

#include "live/executor/case.hpp"
#include "live/executor/real_world.hpp"

namespace idemsim::live {

class CaseProgress {
 public:
  /// `start` is the world's time at the case's time 0.
  CaseProgress(RealWorld& real, const Case& played, Time start)
      : real_(real), case_(played), last_busy_(start), last_progress_(start) {}

  /// These two take the world's orders, times and steps, and only those of this case.
  void add_order(PaymentId order, Time at);
  void on_event(const Trace::Entry& entry);

  /// Whether a consumer is still at work on one of its records in that partition.
  bool occupies(Partition partition) const;
  /// Nothing while the case goes on.
  std::optional<harness::Ending> ending();
  /// Call this once the case is over.
  void close();

  const std::set<PaymentId>& orders() const { return orders_; }
  bool has_had_a_fault() const { return has_had_a_fault_; }
  /// As `EndState::unjudged`.
  const std::string& why_unjudged() const { return why_unjudged_; }

 private:
  bool is_dealt_with(PaymentId order) const;
  bool lacks_an_effect(PaymentId order) const;
  bool has_uncommitted_record() const;
  bool holds_up_its_consumer(PaymentId order) const;
  bool has_pending_call() const;
  void see_if_the_listener_hangs();
  Time last_activity() const;
  Time last_progress();
  Duration time_without_progress(bool is_at_rest, Duration patience);
  const TopicObserver* listener_waited_for() const;
  bool is_waiting(bool is_held_up);
  Duration patience() const;

  RealWorld& real_;
  const Case& case_;
  std::set<PaymentId> orders_;
  std::uint32_t exits_before_ = real_.exits;
  std::size_t members_before_ = real_.observer.group.members_of_all_groups();
  std::string why_unjudged_;

  bool has_had_a_fault_ = false;
  std::set<std::uint32_t> fired_steps_;
  /// A process that has ended may stay in its group until then, and so cause one more rebalance.
  Time sessions_end_;
  Time last_busy_;
  Time last_progress_;
  /// When `ending` was last asked, and whether every order was then done and committed.
  Time last_look_;
  bool was_at_rest_ = false;
  /// How long idemsim has since only waited, which does not count towards a stall.
  Duration idle_waiting_{};
  /// When an instance was first seen to be starting.
  std::optional<Time> starting_since_;
  const Clock::time_point really_began_ = Clock::now();
  /// When the effects first could not be counted.
  std::optional<Clock::time_point> uncounted_since_;
  /// An order with no fault, which shows whether a call that hangs holds up the listener.
  std::optional<PaymentId> further_order_;
  bool hangs_elsewhere_ = false;
  /// When an order first waited in another topic.
  std::optional<Time> waiting_since_;
  bool was_held_up_ = false;
};

}  // namespace idemsim::live

// A case while it is being played: it collects its own events, decides when it is over, and judges.
#pragma once

#include "live/executor/case.hpp"
#include "live/executor/real_world.hpp"

namespace idemsim::live {

class OpenCase {
 public:
  /// Adds the case's orders and steps to the world.
  OpenCase(RealWorld& real, Case to_play);

  void on_event(const Trace::Entry& entry);
  void on_call(sim::Phase phase, const Call& call);
  void on_leap(Leap leap);

  /// Whether a consumer is still at work on one of its records in that partition.
  bool occupies(Partition partition) const;
  /// Nothing while the case goes on.
  std::optional<harness::Ending> ending();
  PlayedCase finish(harness::Ending ending);

 private:
  const Case& spec() const { return result_.played; }
  bool owns(PaymentId order) const { return orders_.contains(order); }
  PaymentId own_id(PaymentId order) const {
    return PaymentId{static_cast<std::uint32_t>(order) - result_.first_order};
  }
  /// Turns a consumer of the case into the real one, or back.
  harness::ConsumerId swapped(harness::ConsumerId consumer) const;
  sim::HostId swapped(sim::HostId host) const;
  harness::Step step_in_world(harness::Step step) const;
  /// Returns false for an event of another case.
  template <class Kind>
  bool translate(Kind& event) const;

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
  std::vector<std::string> check_the_invariants();
  void add_to_the_trace(Trace::Entry entry);

  RealWorld& real_;
  PlayedCase result_;
  Time start_;
  std::set<PaymentId> orders_;
  std::uint32_t first_step_;
  std::uint32_t rebalances_before_;
  std::uint32_t exits_before_;
  std::size_t members_before_ = real_.observer.group.members_of_all_groups();
  std::vector<Offset> first_offsets_;
  std::optional<std::pair<harness::ConsumerId, harness::ConsumerId>> swap_;
  std::map<std::tuple<PaymentId, sim::Phase, Operation>, std::uint32_t> calls_;

  bool has_had_a_fault_ = false;
  std::set<std::uint32_t> fired_steps_;
  /// A process that has ended may stay in its group until then, and so cause one more rebalance.
  Time sessions_end_;
  Time last_busy_;
  Time last_progress_;
  /// When `ending` was last asked, and whether every order was then done and committed.
  Time last_look_;
  bool was_at_rest_ = false;
  Duration excused_{};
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

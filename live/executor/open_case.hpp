// A case while it is being played: it collects its own events, and is judged when it is over.
#pragma once

#include "live/executor/case.hpp"
#include "live/executor/case_progress.hpp"
#include "live/executor/real_world.hpp"
#include "live/executor/service_log.hpp"

namespace idemsim::live {

class OpenCase {
 public:
  /// Adds the case's orders and steps to the world.
  OpenCase(RealWorld& real, Case to_play);

  void on_event(const Trace::Entry& entry);
  void on_call(sim::Phase phase, const Call& call, sim::HostId caller);
  void on_leap(Leap leap);
  /// Adds what the service has logged since the last call, if the case asks for that.
  void read_the_log();

  CaseProgress& progress() { return progress_; }
  const CaseProgress& progress() const { return progress_; }
  PlayedCase finish(harness::Ending ending);

 private:
  const Case& spec() const { return result_.played; }
  const std::set<PaymentId>& orders() const { return progress_.orders(); }
  bool owns(PaymentId order) const { return orders().contains(order); }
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

  void take_the_stack_if_asked(const SeenPoint& point, sim::HostId caller);
  std::vector<std::string> check_the_invariants();
  void add_to_the_trace(Trace::Entry entry);

  RealWorld& real_;
  PlayedCase result_;
  Time start_;
  std::uint32_t first_step_;
  std::uint32_t rebalances_before_;
  std::vector<Offset> first_offsets_;
  std::optional<std::pair<harness::ConsumerId, harness::ConsumerId>> swap_;
  std::map<std::tuple<PaymentId, sim::Phase, Operation>, std::uint32_t> calls_;
  /// How many calls have been like the one whose stack is to be taken.
  std::uint32_t calls_like_the_held_one_ = 0;
  std::optional<ServiceLog> log_;
  CaseProgress progress_;
};

}  // namespace idemsim::live

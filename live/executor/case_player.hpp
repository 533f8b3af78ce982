// Turns the search's plans into cases with fresh orders, and measures the service for it.
#pragma once

#include "live/executor/service_executor.hpp"
#include "live/executor/session.hpp"

namespace idemsim::live {

class CasePlayer {
 public:
  CasePlayer(Session& session, const harness::Scenario& world) : session_(session), world_(world) {}

  /// Throws an InputError if the service does not work. Returns nothing if it is interrupted.
  std::optional<Baseline> play_baseline();

  /// Plays an order with no fault, and watches it for `wait` after its last call.
  PlayedCase watch_an_order(Duration wait);

  bool must_be_alone(const PlannedCase& planned) const;
  /// The case with long steps of the clock, and with little patience.
  Case quick_case(const PlannedCase& planned, Partition partition = Partition{0});
  /// The case as `live --service` would play it.
  Case full_case(const PlannedCase& planned, Duration settle);

  /// An outage leaves dead connections in pools, and may open a circuit breaker. This plays orders
  /// with no fault until every consumer handles one well. Returns false if it is interrupted.
  bool clear_after_effects();
  /// Starts every instance again and empties Redis, so that the next order is like the first.
  bool start_afresh();

  /// What has happened to the orders with no fault. No script of one order can show it again.
  std::set<Harm> harms_between_cases;
  std::set<PaymentId> orders_without_a_fault;

 private:
  bool moves_the_clock() const { return session_.real().timekeeper.moves(); }
  void try_a_leap(Baseline& baseline);
  Case order_without_a_fault();
  void note_order_without_a_fault(const PlayedCase& played);
  std::uint32_t take_ids(std::uint32_t count) { return std::exchange(next_id_, next_id_ + count); }

  Session& session_;
  const harness::Scenario& world_;
  std::uint32_t next_id_ = 1;
  Duration quiet_{};
};

}  // namespace idemsim::live

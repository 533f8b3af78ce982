// double-charge: the ledger holds two or more charges for one payment, a refund without a charge
// of its own, or a charge that came after the cancellation and was not refunded.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool has_a_surplus(const OrderFacts& order, Ending /*ending*/) { return order.surplus.has_value(); }

bool exceeds_the_tolerance(std::uint32_t orders_charged_twice, const RunFacts& run) {
  return orders_charged_twice > run.tolerance * run.orders;
}

}  // namespace

Checker double_charge_checker() {
  return {.is_shown_by = has_a_surplus, .is_violated = exceeds_the_tolerance};
}

}  // namespace idemsim::harness

// double-charge: the ledger holds two or more charges for one payment.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool was_charged_more_than_once(const OrderFacts& order, Ending /*ending*/) {
  return order.account.charges > 1;
}

bool exceeds_the_tolerance(std::uint32_t orders_charged_twice, const RunFacts& run) {
  return orders_charged_twice > run.tolerance * run.orders;
}

}  // namespace

Checker double_charge_checker() {
  return {.is_shown_by = was_charged_more_than_once, .is_violated = exceeds_the_tolerance};
}

}  // namespace idemsim::harness

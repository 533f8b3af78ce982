// rejected-order: a valid order was parked or dead-lettered although no fault had fired. Without
// this check, a handler that parks every order would be safe.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool was_rejected(const OrderFacts& order, Ending /*ending*/) {
  return order.valid && order.account.rejected;
}

}  // namespace

Checker rejected_order_checker() {
  return {.is_shown_by = was_rejected, .is_violated = if_any_order_shows_it};
}

}  // namespace idemsim::harness

// missing-effect: the group has moved past a valid order that lacks an effect other than the
// charge. An order that was lost or set aside lacks its effects for that reason, and does not
// count.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool lacks_an_effect(const OrderFacts& order, Ending /*ending*/) {
  return order.valid && order.lacks_an_effect && order.fate != Fate::lost &&
         order.fate != Fate::stuck && !order.account.parked && order.account.dead_letters == 0;
}

}  // namespace

Checker missing_effect_checker() {
  return {.is_shown_by = lacks_an_effect, .is_violated = if_any_order_shows_it};
}

}  // namespace idemsim::harness

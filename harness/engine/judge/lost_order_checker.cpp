// lost-order: the group has moved past a valid order that was not charged, parked or dead-lettered,
// so nothing will bring it back.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool was_lost(const OrderFacts& order, Ending /*ending*/) { return order.fate == Fate::lost; }

}  // namespace

Checker lost_order_checker() {
  return {.is_shown_by = was_lost, .is_violated = if_any_order_shows_it};
}

}  // namespace idemsim::harness

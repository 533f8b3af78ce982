// repeated-effect: an effect other than the charge happened more often than it may.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool had_an_effect_repeated(const OrderFacts& order, Ending /*ending*/) {
  return order.repeats_an_effect;
}

}  // namespace

Checker repeated_effect_checker() {
  return {.is_shown_by = had_an_effect_repeated, .is_violated = if_any_order_shows_it};
}

}  // namespace idemsim::harness

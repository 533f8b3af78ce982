// Stands in for the checker that BLIND_CHECKER names, and never sees its violation. The tests of
// the broken strategies are linked with it, and must then fail.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {

Checker BLIND_CHECKER() {  // NOLINT(readability-identifier-naming): the build defines the name.
  return {.is_shown_by = [](const OrderFacts& /*order*/, Ending /*ending*/) { return false; },
          .is_violated = if_any_order_shows_it};
}

}  // namespace idemsim::harness

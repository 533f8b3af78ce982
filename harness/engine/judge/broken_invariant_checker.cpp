// broken-invariant: one of the handler's own invariants did not hold when the run had ended. No
// single order shows that.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool never(const OrderFacts& /*order*/, Ending /*ending*/) { return false; }

bool broke_an_invariant(std::uint32_t /*orders*/, const RunFacts& run) {
  return run.broke_an_invariant;
}

}  // namespace

Checker broken_invariant_checker() {
  return {.is_shown_by = never, .is_violated = broke_an_invariant};
}

}  // namespace idemsim::harness

// broken-invariant: one of the handler's own invariants did not hold when the run had ended. No
// single order shows that.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool broke_an_invariant(std::uint32_t /*orders*/, const RunFacts& run) {
  return run.broke_an_invariant;
}

}  // namespace

Checker broken_invariant_checker() {
  return {.is_shown_by = by_no_order, .is_violated = broke_an_invariant};
}

}  // namespace idemsim::harness

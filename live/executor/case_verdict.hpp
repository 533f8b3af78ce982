// Judges one case of a real world, with the simulator's own judge and checkers.
#pragma once

#include "live/executor/case.hpp"
#include "live/executor/real_world.hpp"

namespace idemsim::live {

/// `order` is numbered as in the real world.
std::vector<WrongEffect> wrong_effects_of(RealWorld& real, PaymentId order, bool only_missing);

struct CaseEnd {
  harness::Ending ending{};
  /// Where the case begins in the real world's script, and in each partition.
  std::uint32_t first_step = 0;
  std::vector<Offset> first_offsets;
  std::vector<std::string> broken_invariants;
};

/// Fills in `state` and `wrong_effects`.
void judge_case(RealWorld& real, const CaseEnd& end, PlayedCase& played);

}  // namespace idemsim::live

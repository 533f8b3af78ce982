// stall: the group made no progress until the deadline, or retried one record without end.
#include "harness/engine/judge/checker.hpp"

namespace idemsim::harness {
namespace {

bool ended_in_a_stall(Ending ending) {
  return ending == Ending::deadline || ending == Ending::livelock;
}

bool is_stuck_in_a_stall(const OrderFacts& order, Ending ending) {
  return ended_in_a_stall(ending) && order.fate == Fate::stuck;
}

// A group can stall with no order stuck, as when every order is charged but no commit succeeds.
bool stalled(std::uint32_t /*stuck_orders*/, const RunFacts& run) {
  return ended_in_a_stall(run.ending);
}

// The record that was tried most often is the one that the others are stuck behind.
bool was_tried_more_often(const OrderFacts& later, const OrderFacts& earlier) {
  return later.account.attempts > earlier.account.attempts;
}

}  // namespace

Checker stall_checker() {
  return {.is_shown_by = is_stuck_in_a_stall,
          .is_violated = stalled,
          .is_better_example = was_tried_more_often};
}

}  // namespace idemsim::harness

#include "harness/search/races.hpp"

namespace idemsim::harness {

// The order of two calls can matter even if they touch different keys, since each thread may have
// more to do after its reply, and threads share the handler's variables.
std::vector<Duration> holds_for(std::span<const FaultPoint> points, Duration longest) {
  constexpr Duration precision = std::chrono::microseconds(100);
  const FaultPoint& held = points.front();
  std::vector<Duration> holds;
  for (const FaultPoint& other : points.subspan(1)) {
    const Duration hold = (other.at - held.at) / precision * precision + precision;
    if (hold > longest || holds.size() == most_races_of_a_call) break;
    const bool is_a_reply_to_another_thread = other.trigger.phase == sim::Phase::after &&
                                              other.thread != 0 && other.thread != held.thread;
    if (is_a_reply_to_another_thread && (holds.empty() || holds.back() != hold))
      holds.push_back(hold);
  }
  return holds;
}

}  // namespace idemsim::harness

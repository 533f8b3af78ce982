#include "live/clock/pace.hpp"

#include <algorithm>

namespace idemsim::live {

using namespace std::chrono_literals;

// Back-offs and timeouts are mostly round numbers, and a round step ends them exactly.
Duration next_step(const Pace& pace, const Situation& situation) {
  Duration step = pace.shortest_step;
  for (const Duration round :
       std::initializer_list<Duration>{50ms, 100ms, 250ms, 500ms, 1s, 2s, 5s}) {
    if (round * pace.fineness <= situation.since_a_change) step = std::max(step, round);
  }
  return std::min({step, situation.longest_step, situation.until_next_event.value_or(step)});
}

// The steps before a leap let the sessions of lost members expire, and the others take over.
Duration next_leap(const Pace& pace, const Situation& situation) {
  const Duration lead_in = situation.is_at_rest ? 20s : 1min;
  constexpr Duration shortest_leap = 5min;
  if (!situation.until_next_event) return 0s;
  const Duration left = *situation.until_next_event;
  const Duration affordable =
      std::min<Duration>(pace.most_steps * situation.longest_step, 3h + 30min);
  Duration steps_first = pace.uses_up_retries ? 2'500 * situation.longest_step : 100s;
  if (situation.is_at_rest) steps_first = 10s;
  if (situation.since_the_script + left <= affordable || situation.since_the_script < steps_first ||
      left < lead_in + shortest_leap)
    return 0s;
  return left - lead_in;
}

}  // namespace idemsim::live

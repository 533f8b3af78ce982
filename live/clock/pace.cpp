#include "live/clock/pace.hpp"

#include <algorithm>

namespace idemsim::live {

using namespace std::chrono_literals;

// Back-offs and timeouts are mostly round numbers, and a round step ends them exactly.
Duration next_step(const Pace& pace, const Moment& moment) {
  Duration step = pace.shortest_step;
  for (const Duration round :
       std::initializer_list<Duration>{50ms, 100ms, 250ms, 500ms, 1s, 2s, 5s}) {
    if (round * pace.fineness <= moment.since_news) step = std::max(step, round);
  }
  return std::min({step, moment.longest_step, moment.until_next_event.value_or(step)});
}

// The steps before a leap let the sessions of lost members expire, and the others take over.
Duration next_leap(const Pace& pace, const Moment& moment) {
  const Duration lead_in = moment.is_at_rest ? 20s : 1min;
  constexpr Duration shortest_leap = 5min;
  if (!moment.until_next_event) return 0s;
  const Duration left = *moment.until_next_event;
  const Duration affordable = std::min<Duration>(pace.most_steps * moment.longest_step, 3h + 30min);
  Duration steps_first = pace.uses_up_retries ? 2'500 * moment.longest_step : 100s;
  if (moment.is_at_rest) steps_first = 10s;
  if (moment.since_the_script + left <= affordable || moment.since_the_script < steps_first ||
      left < lead_in + shortest_leap)
    return 0s;
  return left - lead_in;
}

}  // namespace idemsim::live

#include "live/clock/pace.hpp"

#include <algorithm>

namespace idemsim::live {

using namespace std::chrono_literals;

namespace {

bool may_be_retrying(const Pace& pace, const Situation& situation) {
  return pace.steps_for_retries > 0 && situation.is_in_a_fault && !situation.is_at_rest &&
         situation.until_next_event;
}

bool has_had_its_steps(const Pace& pace, const Situation& situation) {
  return situation.since_the_script >= pace.steps_for_retries * situation.longest_step;
}

}  // namespace

Duration step_for_retries(std::int64_t steps, Duration wait, Duration longest_step) {
  constexpr Duration unit = 250ms;
  return std::min(longest_step, (wait / steps / unit + 1) * unit);
}

// Back-offs and timeouts are mostly round numbers, and a round step ends them exactly.
Duration next_step(const Pace& pace, const Situation& situation) {
  Duration longest = situation.longest_step;
  std::int64_t fineness = pace.fineness;
  if (may_be_retrying(pace, situation)) {
    if (has_had_its_steps(pace, situation)) fineness = 1;
    const Duration wait = situation.since_the_script + *situation.until_next_event;
    longest = step_for_retries(pace.steps_for_retries, wait, longest);
  }
  Duration step = pace.shortest_step;
  for (const Duration round :
       std::initializer_list<Duration>{50ms, 100ms, 250ms, 500ms, 1s, 2s, 5s, 15s}) {
    if (round * fineness <= situation.since_a_change) step = std::max(step, round);
  }
  return std::min({step, longest, situation.until_next_event.value_or(step)});
}

// The steps before a leap let the sessions of lost members expire, and the others take over.
Duration next_leap(const Pace& pace, const Situation& situation) {
  if (!situation.until_next_event) return 0s;
  const Duration left = *situation.until_next_event;
  const Duration lead_in = situation.is_at_rest ? 20s : 1min;
  constexpr Duration shortest_leap = 5min;
  if (left < lead_in + shortest_leap) return 0s;
  if (may_be_retrying(pace, situation)) {
    const bool is_due = has_had_its_steps(pace, situation) && situation.since_a_leap >= 30s;
    return is_due ? std::min<Duration>(left - lead_in, 1h) : 0s;
  }
  const Duration affordable =
      std::min<Duration>(pace.most_steps * situation.longest_step, 3h + 30min);
  const Duration steps_first = situation.is_at_rest ? 10s : 100s;
  if (situation.since_the_script + left <= affordable || situation.since_the_script < steps_first)
    return 0s;
  return left - lead_in;
}

}  // namespace idemsim::live

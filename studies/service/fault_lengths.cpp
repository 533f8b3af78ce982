#include "studies/service/fault_lengths.hpp"

#include <algorithm>

#include "harness/search/alphabet.hpp"

namespace idemsim::studies {

using namespace std::chrono_literals;

const std::set<Duration>& FaultLengths::of(harness::Action action) const {
  static const std::set<Duration> none;
  switch (action) {
    case harness::Action::outage:
      return outages;
    case harness::Action::delay:
      return delays;
    case harness::Action::pause:
      return pauses;
    case harness::Action::resend:
      return resends;
    case harness::Action::rewind:
      return rewinds;
    default:
      return none;
  }
}

FaultLengths lengths_for(const harness::Scenario& world, const live::Baseline& baseline,
                         Duration longest) {
  const auto up_to = [](Duration most, const std::vector<Duration>& lengths) {
    std::set<Duration> within;
    for (const Duration length : lengths) within.insert(std::min(length, most));
    return within;
  };
  // This outlasts the default timeouts of Kafka's clients, of Hikari, of Lettuce and of Stripe.
  constexpr Duration past_the_usual_timeouts = 121s;
  // After the session has expired, the others need a heartbeat to hear of it, and time to work.
  const Duration takeover = baseline.session_timeout + 30s;
  // No code can notice that it was frozen, just before its charge, until the gateway had forgotten
  // the key. Every service would fail such a pause.
  const bool has_a_gateway = world.charge == ChargeKind::gateway;
  const Duration keys = world.gateway.key_retention;
  const Duration longest_pause = has_a_gateway ? std::min(longest, keys * 23 / 24) : longest;

  std::vector<Duration> pauses{takeover, longest_pause};
  std::vector<Duration> resends{0s, past_the_usual_timeouts, longest};
  std::vector<Duration> outages{past_the_usual_timeouts, longest};
  std::vector<Duration> delays{past_the_usual_timeouts};
  // A listener that waits this long for a call loses its partition, and then goes on with the
  // order.
  if (const Duration eviction = baseline.poll_interval + 30s; eviction > past_the_usual_timeouts) {
    outages.push_back(eviction);
    delays.push_back(eviction);
  }
  for (const Duration rung : harness::rungs_up_to(longest)) {
    if (rung <= std::max(past_the_usual_timeouts, takeover)) continue;
    for (auto* lengths : {&pauses, &resends, &outages}) lengths->push_back(rung);
  }
  if (has_a_gateway) {
    resends.push_back(keys + 1h);
    outages.push_back(keys + 1h);
  }
  for (const auto& [key, time_to_live] : baseline.times_to_live) {
    if (time_to_live + 30s > takeover) pauses.push_back(time_to_live + 30s);
    resends.push_back(time_to_live + 30s);
  }
  FaultLengths lengths{.outages = up_to(longest, outages),
                       .delays = up_to(longest, delays),
                       .pauses = up_to(longest_pause, pauses),
                       .resends = up_to(longest, resends),
                       .rewinds = up_to(longest, {0s, longest}),
                       .longest_step = baseline.longest_step};
  if (has_a_gateway && keys + 1h <= longest) lengths.past_the_gateways_keys = keys + 1h;
  return lengths;
}

}  // namespace idemsim::studies

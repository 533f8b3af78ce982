// The strategy redis-setnx-no-release, which keeps its Redis key even if the charge fails.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// Marks the event as processed, and then processes it.
Task<Outcome> redis_setnx_no_release(Services& io, const Record& record, const Options& options) {
  const auto key = "processed_events:" + key_of(record, options);
  const auto claimed = co_await io.redis.set_nx(key, "1", options.ttl);
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::exists) co_return Ack{};
  co_return ack_or_error(co_await io.charge(record, gateway_key_of(record, options)));
}

}  // namespace idemsim::strategies

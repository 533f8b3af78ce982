// The strategy cached-inbox: a Redis cache of finished orders in front of a database inbox.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// Redis only saves work: the database decides, so Redis may be slow, down or empty.
Task<Outcome> cached_inbox(Services& io, const Record& record, const Options& options) {
  io.redis.set_timeout(options.redis_timeout);
  const auto key = "done:" + key_of(record, options);
  const auto cached = co_await io.redis.get(key);
  if (cached && cached->has_value()) co_return Ack{};

  Recipe* inbox_recipe = options.charges_a_row ? inbox : inbox_gateway_key;
  const Outcome outcome = co_await inbox_recipe(io, record, options);
  if (std::holds_alternative<Ack>(outcome)) {
    [[maybe_unused]] const auto remembered = co_await io.redis.set(key, "1", options.ttl);
  }
  co_return outcome;
}

}  // namespace idemsim::strategies

// The strategy redis-lease: a Redis lock that has an owner token and an expiry.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// The lock expires, so a crash loses no order. But nothing stops a consumer whose lock has expired
// from charging anyway.
Task<Outcome> redis_lease(Services& io, const Record& record, const Options& options) {
  const auto key = "idemp:payment:" + key_of(record, options);
  const auto token = io.new_id();
  const auto claimed = co_await io.redis.set_nx(key, token, options.lease);
  if (!claimed) co_return claimed.error();

  if (*claimed == Claim::exists) {
    // The holder is this very attempt if the client sent its SET twice.
    const auto holder = co_await io.redis.get(key);
    if (!holder) co_return holder.error();
    if (*holder == "COMPLETED") co_return Ack{};
    if (*holder != token) co_return RetryLater{options.retry_after};
  }

  const auto charged = co_await io.charge(record, gateway_key_of(record, options));
  if (!charged) {
    [[maybe_unused]] const auto released = co_await io.redis.del_if(key, token);
    co_return charged.error();
  }
  [[maybe_unused]] const auto marked = co_await io.redis.set(key, "COMPLETED", options.ttl);
  co_return Ack{};
}

}  // namespace idemsim::strategies

// The strategies that claim an order with Redis SET NX, and their two responses to a Redis outage:
// fail fast or bypass. Each wraps either the charge alone or the whole db-unique-key transaction.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {
namespace {

std::string claim_key(const Record& record, const Options& options) {
  return "idemp:payment:" + key_of(record, options);
}

// Claims the order in Redis, does the work, and frees the claim if anything goes wrong.
Task<Outcome> claim(Recipe* work, Services& io, const Record& record, const Options& options) {
  const auto key = claim_key(record, options);
  const auto claimed = co_await io.redis.set_nx(key, "PROCESSING", options.ttl);
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::exists) co_return Ack{};

  Outcome outcome = co_await work(io, record, options);
  if (std::holds_alternative<Ack>(outcome)) {
    outcome = ack_or_error(co_await io.redis.set(key, "COMPLETED", options.ttl));
  }
  if (std::holds_alternative<Ack>(outcome)) co_return outcome;

  const auto released = co_await io.redis.del(key);
  if (!released) co_return released.error();
  co_return outcome;
}

// Waits for Redis to come back.
Task<Outcome> fail_fast(Recipe* work, Services& io, const Record& record, const Options& options) {
  const Outcome outcome = co_await claim(work, io, record, options);
  const auto* error = std::get_if<Error>(&outcome);
  if (error != nullptr && error->service == Service::redis)
    co_return RetryLater{options.retry_after};
  co_return outcome;
}

// Carries on without Redis. If SET NX fails with an error, the order is treated as new.
Task<Outcome> bypass(Recipe* work, Services& io, const Record& record, const Options& options) {
  const auto key = claim_key(record, options);
  const auto claimed = co_await io.redis.set_nx(key, "PROCESSING", options.ttl);
  if (claimed && *claimed == Claim::exists) co_return Ack{};

  const Outcome outcome = co_await work(io, record, options);
  if (std::holds_alternative<Ack>(outcome)) {
    [[maybe_unused]] const auto marked = co_await io.redis.set(key, "COMPLETED", options.ttl);
  } else {
    [[maybe_unused]] const auto released = co_await io.redis.del(key);
  }
  co_return outcome;
}

}  // namespace

Task<Outcome> redis_setnx(Services& io, const Record& record, const Options& options) {
  return claim(none, io, record, options);
}

Task<Outcome> redis_fail_fast(Services& io, const Record& record, const Options& options) {
  return fail_fast(none, io, record, options);
}

Task<Outcome> redis_bypass(Services& io, const Record& record, const Options& options) {
  return bypass(none, io, record, options);
}

Task<Outcome> layered_fail_fast(Services& io, const Record& record, const Options& options) {
  return fail_fast(db_unique_key, io, record, options);
}

Task<Outcome> layered_bypass(Services& io, const Record& record, const Options& options) {
  return bypass(db_unique_key, io, record, options);
}

}  // namespace idemsim::strategies

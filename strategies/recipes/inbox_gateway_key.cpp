// The strategy inbox-gateway-key: an inbox row together with an Idempotency-Key for the gateway.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// The gateway's key covers retries, and the row covers the time after the gateway has forgotten
// it. An order that is still pending by then may or may not have been charged, so it is parked.
Task<Outcome> inbox_gateway_key(Services& io, const Record& record, const Options& options) {
  const auto key = key_of(record, options);
  const auto claimed = co_await io.db.insert_if_absent("inbox", key, pending_since(io.timestamp()));
  if (!claimed) co_return claimed.error();

  if (*claimed == Claim::exists) {
    const auto found = co_await io.db.select("inbox", key);
    if (!found) co_return found.error();
    if (!*found) co_return RetryLater{options.retry_after};
    const Row& row = **found;
    if (row.get("status") == "DONE") co_return Ack{};
    if (io.has_passed(start_of(row) + options.park_after)) co_return Park{};
  }

  const auto charged = co_await io.charge(record, key);
  if (!charged) co_return charged.error();
  co_return ack_or_error(co_await io.db.update("inbox", key, Row("status", "DONE")));
}

}  // namespace idemsim::strategies

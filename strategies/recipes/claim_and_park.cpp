// The strategy claim-and-park, for a gateway that has no idempotency keys.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// Charges at most once. An order that was started but not finished may or may not have been
// charged, so it is parked for reconciliation.
Task<Outcome> claim_and_park(Services& io, const Record& record, const Options& options) {
  const auto key = key_of(record, options);
  const auto claimed = co_await io.db.insert_if_absent("claims", key, Row("status", "STARTED"));
  if (!claimed) co_return claimed.error();

  if (*claimed == Claim::exists) {
    const auto found = co_await io.db.select("claims", key);
    if (!found) co_return found.error();
    if (*found && (*found)->get("status") == "DONE") co_return Ack{};
    co_return Park{};
  }

  const auto charged = co_await io.charge(record);
  if (!charged) co_return charged.error();
  co_return ack_or_error(co_await io.db.update("claims", key, Row("status", "DONE")));
}

}  // namespace idemsim::strategies

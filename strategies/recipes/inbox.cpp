// The strategy inbox: a table of processed keys, written with INSERT ... ON CONFLICT DO NOTHING.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// The key and a database charge commit together. The timeouts stop a frozen consumer's row lock
// from blocking the others.
Task<Outcome> inbox(Services& io, const Record& record, const Options& options) {
  const TransactionLimits limits{options.lock_timeout, options.idle_timeout};
  const auto begun = co_await io.db.begin(limits);
  if (!begun) co_return begun.error();
  Transaction& transaction = **begun;

  const auto claimed =
      co_await transaction.insert_if_absent("inbox", key_of(record, options), Row());
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::won) {
    const auto charged = co_await io.charge(record, gateway_key_of(record, options), &transaction);
    if (!charged) co_return charged.error();
  }
  co_return ack_or_error(co_await transaction.commit());
}

}  // namespace idemsim::strategies

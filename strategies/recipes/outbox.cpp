// The strategy outbox: the consumer writes an outbox row, and a relay process makes the charge.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// The consumer only records what is to be done, together with its key.
Task<Outcome> outbox(Services& io, const Record& record, const Options& options) {
  const auto key = key_of(record, options);
  const TransactionLimits limits{options.lock_timeout, options.idle_timeout};
  const auto begun = co_await io.db.begin(limits);
  if (!begun) co_return begun.error();
  Transaction& transaction = **begun;

  const auto claimed = co_await transaction.insert_if_absent("inbox", key, Row());
  if (!claimed) co_return claimed.error();
  if (*claimed == Claim::won) {
    const auto queued = co_await transaction.insert("outbox", key, pending_since(io.timestamp()));
    if (!queued) co_return queued.error();
  }
  co_return ack_or_error(co_await transaction.commit());
}

Task<Outcome> outbox_relay(Services& io, const Record& record, const Options& options) {
  const std::string& key = record.key;
  const auto found = co_await io.db.select("outbox", key);
  if (!found) co_return found.error();
  if (!*found || (*found)->get("status") == "DONE") co_return Ack{};
  if (io.has_passed(start_of(**found) + options.park_after)) co_return Park{};

  const auto charged = co_await io.charge(record, key);
  if (!charged) co_return charged.error();
  co_return ack_or_error(co_await io.db.update("outbox", key, Row("status", "DONE")));
}

}  // namespace idemsim::strategies

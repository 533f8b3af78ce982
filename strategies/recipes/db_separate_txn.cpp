// The strategy db-separate-txn: the deduplication key has a transaction of its own.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {

// Commits the key in a transaction of its own (Spring's REQUIRES_NEW), and then charges.
Task<Outcome> db_separate_txn(Services& io, const Record& record, const Options& options) {
  const auto outer = co_await io.db.begin();
  if (!outer) co_return outer.error();
  const auto inner = co_await io.db.begin();
  if (!inner) co_return inner.error();

  auto work = co_await (*inner)->insert("processed", key_of(record, options), Row());
  if (work.failed_with(ErrorKind::duplicate_key)) {
    co_return ack_or_error(co_await (*inner)->rollback());
  }
  if (work) work = co_await (*inner)->commit();
  if (work) work = co_await io.charge(record, gateway_key_of(record, options), *outer);
  if (work) work = co_await (*outer)->commit();
  co_return ack_or_error(work);
}

}  // namespace idemsim::strategies

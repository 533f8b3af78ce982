#include "strategies/recipes.hpp"

namespace idemsim::strategies {

// Inserts the key under a unique constraint and charges, in one transaction.
Task<Outcome> db_unique_key(Services& io, const Record& record, const Options& options) {
  const auto key = key_of(record, options);
  const auto begun = co_await io.db.begin();
  if (!begun) co_return begun.error();
  Transaction& transaction = **begun;

  auto work = co_await transaction.insert("processed", key, Row("status", "PROCESSING"));
  if (work.failed_with(ErrorKind::duplicate_key)) {
    co_return ack_or_error(co_await transaction.rollback());
  }
  if (work) work = co_await io.charge(record, transaction);
  if (work) {
    const auto marked = co_await transaction.update("processed", key, Row("status", "COMPLETED"));
    if (marked) co_return ack_or_error(co_await transaction.commit());
    work = marked.error();
  }
  // Here, and not when the handler returns, because a layered recipe goes on to free its claim.
  [[maybe_unused]] const auto undone = co_await transaction.rollback();
  co_return work.error();
}

}  // namespace idemsim::strategies

// The strategy db-unique-key, and the pitfalls that its Spring and JPA versions often have.
#include "strategies/recipes/recipes.hpp"

namespace idemsim::strategies {
namespace {

constexpr const char* table = "processed";

Task<Result<>> mark(Transaction& transaction, std::string key, const char* status) {
  const auto marked = co_await transaction.update(table, std::move(key), Row("status", status));
  if (!marked) co_return marked.error();
  co_return Done{};
}

// Everything before the commit. A key that is already there comes back as duplicate_key.
Task<Result<>> work_in(Transaction& transaction, Services& io, const Record& record,
                       const Options& options) {
  const auto key = key_of(record, options);
  const Pitfall pitfall = options.pitfall;
  bool found = false;
  if (pitfall == Pitfall::merge || pitfall == Pitfall::check_then_insert) {
    const auto row = co_await transaction.select(table, key);
    if (!row) co_return row.error();
    found = row->has_value();
  }
  if (found && pitfall == Pitfall::check_then_insert) {
    co_return Error{Service::database, ErrorKind::duplicate_key};
  }

  const bool charges_first =
      pitfall == Pitfall::deferred_insert || pitfall == Pitfall::check_then_insert;
  Result<> work = Done{};
  if (found) {
    work = co_await mark(transaction, key, "PROCESSING");  // JPA's save() of an assigned id.
  } else if (!charges_first) {
    work = co_await transaction.insert(table, key, Row("status", "PROCESSING"));
  }
  if (work) work = co_await io.charge(record, gateway_key_of(record, options), &transaction);
  if (!work) co_return work;
  if (charges_first) co_return co_await transaction.insert(table, key, Row("status", "COMPLETED"));
  co_return co_await mark(transaction, key, "COMPLETED");
}

}  // namespace

// Inserts the key under a unique constraint and charges, in one transaction.
Task<Outcome> db_unique_key(Services& io, const Record& record, const Options& options) {
  const auto begun = co_await io.db.begin();
  if (!begun) co_return begun.error();
  Transaction& transaction = **begun;

  const auto work = co_await work_in(transaction, io, record, options);
  if (work) co_return ack_or_error(co_await transaction.commit());

  // Roll back now and not when the handler returns, because a layered recipe deletes its Redis key
  // after this call.
  const auto undone = co_await transaction.rollback();
  // An insert that is flushed at commit fails outside the listener's try block.
  if (!work.failed_with(ErrorKind::duplicate_key) || options.pitfall == Pitfall::deferred_insert) {
    co_return work.error();
  }
  if (undone && options.pitfall == Pitfall::rollback_only) {
    co_return Error{Service::database, ErrorKind::unexpected_rollback};
  }
  co_return ack_or_error(undone);
}

}  // namespace idemsim::strategies

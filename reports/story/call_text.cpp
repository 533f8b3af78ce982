#include "reports/story/call_text.hpp"

#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "strategies/catalogue/payload.hpp"

namespace idemsim::reports {

namespace {

using harness::name_of;

constexpr std::size_t most_fields = 4;

std::string value_text(std::string_view field) {
  constexpr std::size_t most_letters = 24;
  const std::string_view value = strategies::string_in_field(field).value_or(field);
  return value.empty() ? "\"\"" : excerpt_of(value, most_letters);
}

std::string listed(std::vector<std::string> fields) {
  if (fields.size() > most_fields) {
    const std::size_t more = fields.size() - most_fields + 1;
    fields.resize(most_fields - 1);
    fields.push_back(fmt::format("and {} more", more));
  }
  return fmt::format("{}", fmt::join(fields, ", "));
}

// Such as "status PAID, amount 4999".
std::string row_text(const Row& row) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : row.fields())
    fields.push_back(name.empty() ? value_text(value) : name + " " + value_text(value));
  return listed(std::move(fields));
}

std::string_view result_text(const event::CallEnded& call) {
  using Found = event::CallEnded::Found;
  const Operation operation = call.operation;
  const bool selects = operation == Operation::db_select ||
                       operation == Operation::db_select_for_update ||
                       operation == Operation::db_replica_select;
  const bool counts_rows = selects || operation == Operation::db_insert ||
                           operation == Operation::db_update || operation == Operation::db_delete ||
                           operation == Operation::park;
  switch (call.found) {
    case Found::done:
      return counts_rows ? "1 row" : "ok";
    case Found::nothing:
      if (operation == Operation::gateway_find) return "none";
      if (operation == Operation::redis_eval) return "nothing was deleted";
      return counts_rows ? "0 rows" : "no such key";
    case Found::existing:
      if (selects) return "1 row";
      if (operation == Operation::redis_get || operation == Operation::gateway_find) return "found";
      return counts_rows ? "0 rows, already there" : "the key is already there";
    case Found::rolled_back:
      return "rolled back, because an earlier statement failed";
    case Found::several:
      return "several rows";
    case Found::queued:
      return "in the producer's buffer, and the handler does not wait";
  }
  unknown_enumerator();
}

}  // namespace

std::string change_text(const CallData& data) {
  if (!data.written) return "";
  if (!data.found) return row_text(*data.written);
  std::vector<std::string> changes;
  for (const auto& [name, value] : data.written->fields()) {
    const std::string_view old = data.found->get(name);
    if (old == value) continue;
    changes.push_back(fmt::format("{} {}becomes {}", name, old.empty() ? "" : value_text(old) + " ",
                                  value_text(value)));
  }
  if (changes.empty() && !data.written->fields().empty())
    return row_text(*data.written) + ", as before";
  return listed(std::move(changes));
}

std::string_view error_text(ErrorKind error) {
  switch (error) {
    case ErrorKind::timeout:
      return "timed out";
    case ErrorKind::connection_lost:
      return "connection lost";
    case ErrorKind::unavailable:
      return "unavailable";
    case ErrorKind::read_only:
      return "the server is read-only";
    case ErrorKind::out_of_memory:
      return "out of memory";
    case ErrorKind::invalid_request:
      return "invalid request";
    case ErrorKind::duplicate_key:
      return "duplicate key";
    case ErrorKind::transaction_aborted:
      return "transaction already aborted";
    case ErrorKind::lock_timeout:
      return "lock timeout";
    case ErrorKind::statement_timeout:
      return "statement timeout";
    case ErrorKind::deadlock:
      return "deadlock";
    case ErrorKind::pool_timeout:
      return "no free connection in the pool";
    case ErrorKind::conflict:
      return "another request with this key is still running";
    case ErrorKind::malformed_record:
      return "the record is malformed";
    case ErrorKind::commit_failed:
      return "CommitFailedException";
    case ErrorKind::unexpected_rollback:
      return "UnexpectedRollbackException";
    case ErrorKind::declined:
      return "the card was declined";
    case ErrorKind::key_mismatch:
      return "this key was first used with other parameters";
    case ErrorKind::server_error:
      return "server error";
    case ErrorKind::application:
      return "an error in the handler's own code";
    case ErrorKind::send_failed:
      return "the record could not be sent";
    case ErrorKind::fenced:
      return "the producer is fenced";
  }
  unknown_enumerator();
}

std::string call_text(Operation operation, std::string_view key, const CallData& data) {
  const std::string row = data.table + " ";
  const auto with_key = [key](std::string_view call, std::string_view before_key) {
    return key.empty() ? std::string(call) : fmt::format("{} {}{}", call, before_key, key);
  };
  switch (operation) {
    case Operation::redis_get:
      return with_key("Redis GET", "");
    case Operation::redis_set_nx:
      return with_key("Redis SET NX", "");
    case Operation::redis_set:
      return with_key("Redis SET", "");
    case Operation::redis_del:
      return with_key("Redis DEL", "");
    case Operation::redis_eval:
      return with_key("Redis compare-and-delete", "");
    case Operation::redis_expire:
      return with_key("Redis EXPIRE", "");
    case Operation::redis_incr:
      return with_key("Redis INCR", "");
    case Operation::db_select:
      return key.empty() ? "SELECT the matching rows of " + data.table : with_key("SELECT", row);
    case Operation::db_replica_select:
      return call_text(Operation::db_select, key, data) + " on the replica";
    case Operation::db_insert:
      return with_key("INSERT", row);
    case Operation::db_update:
      return with_key("UPDATE", row);
    case Operation::db_delete:
      return with_key("DELETE", row);
    case Operation::db_select_for_update:
      return with_key("SELECT FOR UPDATE", row);
    case Operation::db_commit:
      return with_key("COMMIT", "");
    case Operation::db_rollback:
      return with_key("ROLLBACK", "");
    case Operation::charge:
      return with_key("charge", "with idempotency key ");
    case Operation::park:
      return "INSERT INTO parked";
    case Operation::gateway_find:
      return "look up the charge";
    case Operation::refund:
      return with_key("refund", "with idempotency key ");
    case Operation::effect:
      return with_key("effect", "with key ");
    case Operation::publish:
      return with_key("send", "to ");
    case Operation::txn_init:
      return "initTransactions()";
    case Operation::txn_offset_commit:
      return "sendOffsetsToTransaction()";
    case Operation::txn_commit:
      return "commitTransaction()";
    case Operation::txn_abort:
      return "abortTransaction()";
    case Operation::produce:
    case Operation::fetch:
    case Operation::heartbeat:
    case Operation::join:
    case Operation::sync:
    case Operation::leave:
    case Operation::offset_fetch:
    case Operation::offset_commit:
    case Operation::dead_letter:
    case Operation::http:
      return with_key(name_of(operation), "");
  }
  unknown_enumerator();
}

std::string reply_text(const event::CallEnded& call, const CallData& data) {
  using Found = event::CallEnded::Found;
  const std::string_view result = result_text(call);
  std::string values;
  if (call.found == Found::done) values = change_text(data);
  if (call.found == Found::existing && data.found) values = row_text(*data.found);
  if (values.empty()) return std::string(result);
  if (call.operation == Operation::db_update) return values;
  return fmt::format("{} ({})", result, values);
}

}  // namespace idemsim::reports

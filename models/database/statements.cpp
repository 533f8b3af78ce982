// The part of Server that runs one statement against the rows and their locks. The rules are those
// of "Read Committed Isolation Level" in PostgreSQL's manual.
#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "models/common/counter.hpp"
#include "models/database/server.hpp"

namespace idemsim::database {

namespace {

std::vector<std::string> keys_of_the_matching(const std::map<std::string, Row>& rows,
                                              const Row& where) {
  std::vector<std::string> keys;
  for (const auto& [key, row] : rows) {
    if (matches(row, where)) keys.push_back(key);
  }
  return keys;
}

}  // namespace

Operation operation_of(Statement::Kind kind) {
  using Is = Statement::Kind;
  switch (kind) {
    case Is::select:
    case Is::scan:
      return Operation::db_select;
    case Is::select_for_update:
      return Operation::db_select_for_update;
    case Is::select_on_the_replica:
    case Is::scan_on_the_replica:
      return Operation::db_replica_select;
    case Is::delete_row:
      return Operation::db_delete;
    case Is::insert:
    case Is::insert_if_absent:
      return Operation::db_insert;
    case Is::update:
    case Is::add:
      return Operation::db_update;
    case Is::charge:
      return Operation::charge;
    case Is::park:
      return Operation::park;
    case Is::commit:
      return Operation::db_commit;
    default:
      return Operation::db_rollback;
  }
}

bool matches(const Row& row, const Row& where) {
  return std::ranges::all_of(where.fields(), [&row](const Row::Field& wanted) {
    return std::ranges::count(row.fields(), wanted) > 0;
  });
}

std::optional<Answer> Server::run(Session& session) {
  using Is = Statement::Kind;
  const Statement& statement = session.statement_;
  if (statement.kind == Is::select) return Answer{.row = visible_row(session)};
  if (statement.kind == Is::scan) return Answer{.keys = scan(session)};
  if (statement.kind == Is::select_on_the_replica || statement.kind == Is::scan_on_the_replica)
    return read_on_the_replica(statement);
  if (endpoint_.read_only()) return Answer{ErrorKind::read_only};
  switch (statement.kind) {
    case Is::charge:
      session.charges_.push_back(statement.payment);
      return Answer{.changed = true};
    case Is::park:
      parked_.emplace_back(endpoint_.now(), statement.payment);
      environment_.ledger.park(statement.payment);
      environment_.activity().note_change();
      return Answer{.changed = true};
    case Is::insert:
    case Is::insert_if_absent:
      return insert(session);
    case Is::add:
      return add(session);
    default:
      return lock_and_change(session);
  }
}

std::optional<Row> Server::visible_row(const Session& session) {
  const auto write = writes_.find(session.statement_.target);
  if (write != writes_.end() && write->second.holder == &session) return write->second.row;
  return storage_.read(session.statement_.target);
}

std::vector<std::string> Server::scan(const Session& session) {
  const Statement& statement = session.statement_;
  std::map<std::string, Row> rows = storage_.read_all(statement.target.table);
  for (const auto& own : session.writes_) {
    const auto& [key, write] = *own;
    if (key.table != statement.target.table) continue;
    rows.erase(key.key);
    if (write.row) rows.emplace(key.key, *write.row);
  }
  return keys_of_the_matching(rows, statement.where);
}

Answer Server::read_on_the_replica(const Statement& statement) {
  require(replica_.has_value(), "a handler that reads from a replica is known to do so");
  const auto& [table, key] = statement.target;
  const bool scans = statement.kind == Statement::Kind::scan_on_the_replica;
  std::map<std::string, Row> rows;
  if (scans) {
    rows = storage_.read_all(table);
  } else if (std::optional<Row> row = storage_.read(statement.target)) {
    rows.emplace(key, std::move(*row));
  }
  replica_->undo_in(table, rows, endpoint_.now());
  if (const Time next = replica_->next_replay(endpoint_.now()); next != sim::never)
    environment_.activity().note_fixed_deadline(next);
  if (scans) return {.keys = keys_of_the_matching(rows, statement.where)};
  return rows.contains(key) ? Answer{.row = std::move(rows.at(key))} : Answer{};
}

Server::Write& Server::lock(Session& session, std::optional<Row> committed) {
  Write write{.holder = &session,
              .payment = session.statement_.payment,
              .row = committed,
              .replaces = std::move(committed),
              .modified = false};
  const auto added = writes_.emplace(session.statement_.target, std::move(write)).first;
  session.writes_.push_back(added);
  return added->second;
}

void Server::begin_to_change(const Statement& statement, Write& write) {
  write.modified = true;
  write.kind = statement.kind;
  write.data = statement.data;
  if (statement.data) statement.data->found = write.row;
}

std::optional<Answer> Server::insert(Session& session) {
  Statement& statement = session.statement_;
  const auto found = writes_.find(statement.target);
  Write* write = found == writes_.end() ? nullptr : &found->second;
  // ON CONFLICT DO NOTHING waits too: the other transaction may still roll back. A row that is only
  // locked will be there either way.
  if (write != nullptr && write->holder != &session && write->modified) {
    wait_for(session, *write);
    return std::nullopt;
  }
  if (write != nullptr ? write->row.has_value() : !storage_.reserve(statement.target))
    return statement.kind == Statement::Kind::insert ? Answer{ErrorKind::duplicate_key} : Answer{};
  if (write == nullptr) write = &lock(session, std::nullopt);
  begin_to_change(statement, *write);
  write->row = std::move(statement.row);
  return Answer{.changed = true};
}

// ON CONFLICT DO UPDATE works on the latest row, whenever that was committed.
std::optional<Answer> Server::add(Session& session) {
  const Statement& statement = session.statement_;
  const auto found = writes_.find(statement.target);
  if (found != writes_.end() && found->second.holder != &session) {
    wait_for(session, found->second);
    return std::nullopt;
  }
  const std::optional<Row> before = visible_row(session);
  const auto& [field, amount] = statement.row.fields().front();
  const std::string_view old = before ? before->get(field) : "";
  const auto sum = increased(old.empty() ? "0" : old, whole_number_in(amount).value_or(0));
  if (!sum) return Answer{ErrorKind::invalid_request};

  if (found == writes_.end() && !before) storage_.reserve(statement.target);
  Write& write = found != writes_.end() ? found->second : lock(session, before);
  begin_to_change(statement, write);
  write.row = before.value_or(Row()).with(field, *sum);
  if (statement.data) statement.data->written = Row(field, *sum);
  return Answer{.changed = true, .row = Row(field, *sum)};
}

// UPDATE, DELETE and SELECT FOR UPDATE wait only for a row whose committed version matches. They
// then lock its latest version, and test the condition again. The lock stays even if that fails.
std::optional<Answer> Server::lock_and_change(Session& session) {
  const Statement& statement = session.statement_;
  const auto found = writes_.find(statement.target);
  Write* write = found == writes_.end() ? nullptr : &found->second;
  if (write == nullptr || write->holder != &session) {
    std::optional<Row> committed = storage_.read(statement.target);
    if (!committed || session.awaited_row_is_gone_) return Answer{};
    if (!session.has_waited_ && !matches(*committed, statement.where)) return Answer{};
    if (write != nullptr) {
      wait_for(session, *write);
      return std::nullopt;
    }
    write = &lock(session, std::move(committed));
  }
  if (!write->row || !matches(*write->row, statement.where)) return Answer{};
  if (statement.kind == Statement::Kind::select_for_update) return Answer{.row = write->row};

  begin_to_change(statement, *write);
  for (const auto& [name, value] : statement.row.fields()) write->row->set(name, value);
  if (statement.kind == Statement::Kind::delete_row) {
    write->row.reset();
    write->deleted = true;
  }
  return Answer{.changed = true};
}

}  // namespace idemsim::database

#include "live/wire/sql_protocol.hpp"

#include <algorithm>
#include <iterator>

namespace idemsim::live {
namespace {

std::optional<Exemption> exemption_of_statement(const SqlStatement& statement) {
  using Kind = SqlStatement::Kind;
  const Kind kind = statement.kind();
  if (kind == Kind::begin || kind == Kind::savepoint) return Exemption::transaction_set_up;
  if (kind == Kind::setting || statement.reads_only_the_catalog())
    return Exemption::connection_set_up;
  // A SELECT with no table and no function is a pool's check.
  if (kind == Kind::select && statement.table().empty() &&
      statement.shape().find('(') == std::string::npos)
    return Exemption::health_check;
  return std::nullopt;
}

// The table whose rows are the charges.
std::string table_of(const Effect& charge, SqlDialect dialect) {
  if (charge.from_contract) return "charges";
  const std::vector<SqlStatement> statements = statements_in(charge.source.text, dialect);
  return statements.empty() ? "" : statements.front().table();
}

// The 1 of LIMIT 1 must not be taken for order 1. An INSERT has no such numbers.
std::vector<std::string> long_numbers_in(const SqlStatement& statement) {
  std::vector<std::string> numbers = statement.literals(SqlToken::Kind::number);
  if (statement.kind() != SqlStatement::Kind::insert)
    std::erase_if(numbers, [](const std::string& number) { return number.size() < 3; });
  return numbers;
}

}  // namespace

SqlProtocol::SqlProtocol(TrafficObserver& seen, sim::HostId caller, SqlDialect dialect)
    : Protocol(seen, caller) {
  const Effect& charge = seen.service.charge();
  if (seen.world.scenario.charge == ChargeKind::database &&
      (charge.from_contract || charge.kind == Effect::Kind::query))
    charge_table_ = table_of(charge, dialect);
}

std::optional<Call> SqlProtocol::call_for(const SqlStatement& statement,
                                          const Parameters& parameters) {
  using Kind = SqlStatement::Kind;
  const Kind kind = statement.kind();
  const std::string shape = statement.shape();
  if (const std::optional<Exemption> exemption = exemption_of_statement(statement)) {
    observer.exempt(Service::database, shape, *exemption);
    return std::nullopt;
  }
  if (kind == Kind::other && !observer.service.is_a_file()) return std::nullopt;
  const std::string text = statement.text(parameters.shown);
  if (kind == Kind::commit) return end_of_transaction(Operation::db_commit, text, shape);
  if (kind == Kind::rollback) return end_of_transaction(Operation::db_rollback, text, shape);

  Clues clues = parameters.clues;
  std::ranges::copy(statement.literals(SqlToken::Kind::string), std::back_inserter(clues.texts));
  std::ranges::copy(long_numbers_in(statement), std::back_inserter(clues.numbers));
  wrote_ = wrote_ || kind != Kind::select;
  if (kind != Kind::select) transaction_.last_write = shape;
  clues.transaction = transaction_.order;
  Call call = observer.call_for(host, operation_of(statement), clues, text, shape);
  call.details.target = statement.table();
  if (!call.orders.empty()) transaction_.order = call.orders.front();
  return call;
}

Operation SqlProtocol::operation_of(const SqlStatement& statement) const {
  if (statement.kind() == SqlStatement::Kind::select) return Operation::db_select;
  if (statement.kind() != SqlStatement::Kind::insert) return Operation::db_update;
  if (!charge_table_.empty() && statement.table() == charge_table_) return Operation::charge;
  const bool parks = statement.table() == "parked" && !observer.service.parked;
  return parks ? Operation::park : Operation::db_insert;
}

void SqlProtocol::on_claimed(const Exchange& exchange) {
  if (!exchange.calls.empty()) transaction_.order = exchange.calls.back().orders.front();
}

// A SELECT can write too, by calling a function, so every transaction of an order counts.
void SqlProtocol::on_status(bool is_open) {
  in_a_transaction_ = is_open;
  if (is_open) return;
  const bool may_have_written = std::exchange(wrote_, false) || transaction_.order;
  transaction_ = {};
  if (may_have_written) observer.on_transaction_end(host);
}

void SqlProtocol::on_close() {
  if (!transaction_.order || !in_a_transaction_) return;
  observer.world.trace.emit(event::TransactionAbandoned{
      host, *transaction_.order, event::TransactionAbandoned::Why::connection_closed});
}

}  // namespace idemsim::live

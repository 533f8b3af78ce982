// Implements the public `Statements` once, for auto-commit and for a transaction.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "idemsim/handler.hpp"
#include "models/database/server.hpp"

namespace idemsim::database {

/// `Interface` is Database or Transaction. `Runner` derives from this class, and has the member
/// `run<Value>(Statement)`.
template <class Interface, class Runner>
class StatementBuilder : public Interface {
 public:
  using Interface::update;

  Task<Result<std::optional<Row>>> select(std::string table, std::string key) final {
    return on_row<std::optional<Row>>(Kind::select, {std::move(table), std::move(key)});
  }
  Task<Result<>> insert(std::string table, std::string key, Row row) final {
    return on_row<Done>(Kind::insert, {std::move(table), std::move(key)}, std::move(row));
  }
  Task<Result<Claim>> insert_if_absent(std::string table, std::string key, Row row) final {
    return on_row<Claim>(Kind::insert_if_absent, {std::move(table), std::move(key)},
                         std::move(row));
  }
  Task<Result<bool>> update(std::string table, std::string key, Row fields, Row where) final {
    return on_row<bool>(Kind::update, {std::move(table), std::move(key)}, std::move(fields),
                        std::move(where));
  }
  Task<Result<std::int64_t>> add(std::string table, std::string key, std::string field,
                                 std::int64_t amount) final {
    return on_row<std::int64_t>(Kind::add, {std::move(table), std::move(key)},
                                Row(std::move(field), std::to_string(amount)));
  }
  Task<Result<bool>> delete_row(std::string table, std::string key) final {
    return on_row<bool>(Kind::delete_row, {std::move(table), std::move(key)});
  }
  Task<Result<std::vector<std::string>>> scan(std::string table, Row where) final {
    return on_row<std::vector<std::string>>(Kind::scan, {std::move(table), ""}, {},
                                            std::move(where));
  }

 protected:
  using Kind = Statement::Kind;

  ~StatementBuilder() = default;

  template <class Value>
  Task<Result<Value>> on_row(Kind kind, RowKey target, Row row = {}, Row where = {}) {
    Statement statement{.kind = kind,
                        .target = std::move(target),
                        .row = std::move(row),
                        .where = std::move(where)};
    return static_cast<Runner&>(*this).template run<Value>(std::move(statement));
  }

 private:
  friend Runner;
  StatementBuilder() = default;
};

}  // namespace idemsim::database

// The rows, in an in-memory SQLite database whose UNIQUE constraint decides every duplicate.
//
// As in PostgreSQL, an insert enters the unique index at once, and stays invisible until its
// transaction commits. Opening SQLite costs more than a short run, so one Storage serves a
// worker's runs in turn.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "idemsim/row.hpp"

namespace idemsim::database {

struct RowKey {
  std::string table;
  std::string key;

  friend auto operator<=>(const RowKey&, const RowKey&) = default;
};

class Storage {
 public:
  Storage();
  ~Storage();

  /// Adds an invisible row. False if the constraint refuses it.
  bool reserve(const RowKey& key);
  /// Fills in a row and makes it visible.
  void write(const RowKey& key, const Row& row);
  void erase(const RowKey& key);
  std::optional<Row> read(const RowKey& key);

  /// The names of the tables that have a row, in order.
  std::vector<std::string> tables();

  void erase_visible();
  /// Returns to the empty state.
  void reset();

 private:
  class Sqlite;
  Sqlite& sqlite();

  std::unique_ptr<Sqlite> sqlite_;
  bool in_use_ = false;
};

}  // namespace idemsim::database

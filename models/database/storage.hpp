// Stores the rows in an in-memory SQLite database, whose UNIQUE constraint detects duplicate keys.
//
// As in PostgreSQL, an insert enters the unique index at once, but stays invisible until its
// transaction commits. Opening SQLite takes longer than a short run, so each worker thread reuses
// one Storage for all its runs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

  /// Adds a row that is not yet visible. Returns false if the key already exists.
  bool reserve(const RowKey& key);
  /// Fills in a row and makes it visible.
  void write(const RowKey& key, const Row& row);
  void erase(const RowKey& key);
  std::optional<Row> read(const RowKey& key);
  /// The visible rows of a table, by key.
  std::map<std::string, Row> read_all(const std::string& table);

  /// The sorted names of the tables that have at least one row.
  std::vector<std::string> tables();

  /// Whether the rows have grown past this size. It adds them up only when enough has been written
  /// since it last did, so it may notice that a quarter late.
  bool holds_more_than(std::int64_t bytes);

  void erase_visible();
  /// The table, the key and the fields of each visible row, in order.
  std::vector<std::string> dump();
  /// Returns to the empty state.
  void reset();

 private:
  class Sqlite;
  Sqlite& sqlite();

  std::unique_ptr<Sqlite> sqlite_;
  bool in_use_ = false;
  /// The size of the rows when they were last added up, and of all that was written since.
  std::int64_t measured_bytes_ = 0;
  std::int64_t written_bytes_ = 0;
};

}  // namespace idemsim::database

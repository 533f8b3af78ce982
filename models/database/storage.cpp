#include "models/database/storage.hpp"

#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <sqlite3.h>

namespace idemsim::database {
namespace {

constexpr std::int64_t bytes_of_an_empty_row = 64;

// Writes each name and value as "length:text", so that both may contain any character.
std::string encode(const Row& row) {
  std::string text;
  for (const auto& [name, value] : row.fields()) {
    text.append(std::to_string(name.size())).append(":").append(name);
    text.append(std::to_string(value.size())).append(":").append(value);
  }
  return text;
}

Row decode(std::string_view text) {
  const auto take = [&text] {
    std::size_t length = 0;
    const char* colon = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
    text.remove_prefix(static_cast<std::size_t>(colon - text.data()) + 1 + length);
    return std::string(colon + 1, length);
  };
  Row row;
  while (!text.empty()) {
    std::string name = take();
    row.set(std::move(name), take());
  }
  return row;
}

}  // namespace

class Storage::Sqlite {
  using Database = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
  Database database_ = open();

 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  Statement erase_all = prepare("DELETE FROM rows");
  Statement reserve = prepare("INSERT OR FAIL INTO rows VALUES (?1, ?2, NULL)");
  Statement write = prepare("UPDATE OR FAIL rows SET fields = ?3 WHERE name = ?1 AND key = ?2");
  Statement erase = prepare("DELETE FROM rows WHERE name = ?1 AND key = ?2");
  Statement erase_visible = prepare("DELETE FROM rows WHERE fields IS NOT NULL");
  Statement next_table = prepare("SELECT name FROM rows WHERE name > ?1 ORDER BY name LIMIT 1");
  Statement dump =
      prepare("SELECT name, key, fields FROM rows WHERE fields IS NOT NULL ORDER BY name, key");
  Statement size =
      prepare("SELECT count(*), total(length(name) + length(key) + length(fields)) FROM rows");
  Statement read_all =
      prepare("SELECT key, fields FROM rows WHERE name = ?1 AND fields IS NOT NULL");
  Statement read =
      prepare("SELECT fields FROM rows WHERE name = ?1 AND key = ?2 AND fields IS NOT NULL");

  /// Returns SQLITE_DONE, SQLITE_CONSTRAINT, or SQLITE_ROW with its first column in `column`.
  int run(const Statement& statement, std::initializer_list<std::string_view> arguments = {},
          std::string* column = nullptr) {
    bind(statement, arguments);
    const int code = sqlite3_step(statement.get());
    if (code == SQLITE_ROW && column != nullptr) *column = text_of(statement, 0);
    sqlite3_reset(statement.get());
    if (code != SQLITE_ROW && code != SQLITE_CONSTRAINT) check(code, SQLITE_DONE);
    return code;
  }

  /// Every column of every row of a query.
  static std::vector<std::string> cells_of(const Statement& statement,
                                           std::initializer_list<std::string_view> arguments = {}) {
    bind(statement, arguments);
    std::vector<std::string> cells;
    while (sqlite3_step(statement.get()) == SQLITE_ROW) {
      for (int column = 0; column < sqlite3_column_count(statement.get()); ++column)
        cells.emplace_back(text_of(statement, column));
    }
    check(sqlite3_reset(statement.get()));
    return cells;
  }

 private:
  static void bind(const Statement& statement, std::initializer_list<std::string_view> arguments) {
    int position = 0;
    for (const std::string_view argument : arguments) {
      sqlite3_bind_blob(statement.get(), ++position, argument.data(),
                        static_cast<int>(argument.size()), SQLITE_STATIC);
    }
  }

  static std::string_view text_of(const Statement& statement, int column) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), column));
    return {bytes, bytes + sqlite3_column_bytes(statement.get(), column)};
  }

  static void check(int code, int expected = SQLITE_OK) {
    if (code != expected) throw std::runtime_error(std::string("SQLite: ") + sqlite3_errstr(code));
  }

  static Database open() {
    sqlite3* handle = nullptr;
    const int code =
        sqlite3_open_v2(":memory:", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    Database database(handle, &sqlite3_close);
    check(code);
    // Nothing is ever rolled back, so all statements share one transaction that has no journal.
    check(sqlite3_exec(handle,
                       "PRAGMA journal_mode = OFF;"
                       "CREATE TABLE rows (name BLOB, key BLOB, fields BLOB,"
                       "                   PRIMARY KEY (name, key)) WITHOUT ROWID;"
                       "BEGIN",
                       nullptr, nullptr, nullptr));
    return database;
  }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
    return {statement, &sqlite3_finalize};
  }
};

Storage::Storage() = default;
Storage::~Storage() = default;

Storage::Sqlite& Storage::sqlite() {
  if (!sqlite_) sqlite_ = std::make_unique<Sqlite>();
  in_use_ = true;
  return *sqlite_;
}

bool Storage::holds_more_than(std::int64_t bytes) {
  if (measured_bytes_ + written_bytes_ <= bytes || written_bytes_ <= bytes / 4) return false;
  const std::vector<std::string> count_and_sum = Sqlite::cells_of(sqlite().size);
  measured_bytes_ =
      std::stoll(count_and_sum.at(0)) * bytes_of_an_empty_row + std::stoll(count_and_sum.at(1));
  written_bytes_ = 0;
  return measured_bytes_ > bytes;
}

void Storage::reset() {
  measured_bytes_ = written_bytes_ = 0;
  if (std::exchange(in_use_, false)) sqlite_->run(sqlite_->erase_all);
}

bool Storage::reserve(const RowKey& key) {
  Sqlite& db = sqlite();
  return db.run(db.reserve, {key.table, key.key}) == SQLITE_DONE;
}

void Storage::write(const RowKey& key, const Row& row) {
  Sqlite& db = sqlite();
  const std::string fields = encode(row);
  written_bytes_ +=
      bytes_of_an_empty_row + std::ssize(key.table) + std::ssize(key.key) + std::ssize(fields);
  db.run(db.write, {key.table, key.key, fields});
}

void Storage::erase(const RowKey& key) {
  Sqlite& db = sqlite();
  db.run(db.erase, {key.table, key.key});
}

std::vector<std::string> Storage::tables() {
  Sqlite& db = sqlite();
  std::vector<std::string> names;
  for (std::string name;
       db.run(db.next_table, {names.empty() ? "" : std::string_view(names.back())}, &name) ==
       SQLITE_ROW;)
    names.push_back(name);
  return names;
}

void Storage::erase_visible() {
  Sqlite& db = sqlite();
  db.run(db.erase_visible);
}

std::optional<Row> Storage::read(const RowKey& key) {
  Sqlite& db = sqlite();
  std::string fields;
  if (db.run(db.read, {key.table, key.key}, &fields) != SQLITE_ROW) return std::nullopt;
  return decode(fields);
}

std::map<std::string, Row> Storage::read_all(const std::string& table) {
  const std::vector<std::string> cells = Sqlite::cells_of(sqlite().read_all, {table});
  std::map<std::string, Row> rows;
  for (std::size_t key = 0; key < cells.size(); key += 2)
    rows.emplace(cells[key], decode(cells[key + 1]));
  return rows;
}

std::vector<std::string> Storage::dump() {
  return in_use_ ? Sqlite::cells_of(sqlite_->dump) : std::vector<std::string>();
}

}  // namespace idemsim::database

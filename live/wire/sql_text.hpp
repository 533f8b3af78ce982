// Splits SQL into statements and words, following the lexical rules of PostgreSQL's or of
// MySQL's manual.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace idemsim::live {

enum class SqlDialect : std::uint8_t { postgresql, mysql };

struct SqlToken {
  enum class Kind : std::uint8_t { word, string, number, parameter, symbol };

  Kind kind{};
  /// As it was written.
  std::string text;
  bool follows_a_space = false;
};

class SqlStatement {
 public:
  enum class Kind : std::uint8_t {
    /// COPY, DDL, LOCK, NOTIFY, FETCH and whatever else may read or change data.
    other,
    /// SET, SHOW, DEALLOCATE and the like, which concern only the connection.
    setting,
    begin,
    /// SAVEPOINT, RELEASE and ROLLBACK TO.
    savepoint,
    commit,
    rollback,
    select,
    insert,
    update
  };

  explicit SqlStatement(std::vector<SqlToken> tokens);

  /// Every write but an INSERT is an `update`. A WITH statement counts as its first write.
  Kind kind() const { return kind_; }
  /// The table that an INSERT or an UPDATE writes, or a SELECT first reads, in lower case and
  /// without its schema.
  const std::string& table() const { return table_; }
  /// The strings with their quotes, or the numbers.
  std::vector<std::string> literals(SqlToken::Kind wanted) const;

  /// Whether it only asks about the server or its catalog, as a driver does on a new connection.
  bool reads_only_the_catalog() const;

  /// The statement without its values. A list of values counts as one, however long it is.
  std::string shape() const;
  /// The statement for a story, with the parameters in their places and a long column list cut.
  std::string text(const std::vector<std::string>& parameters) const;

 private:
  std::string word_at(std::size_t position) const;
  std::size_t position_of(std::string_view word, std::size_t from) const;
  void read_table(std::size_t position);

  std::vector<SqlToken> tokens_;
  Kind kind_ = Kind::other;
  std::string table_;
};

/// Leaves out comments and empty statements.
std::vector<SqlStatement> statements_in(std::string_view sql,
                                        SqlDialect dialect = SqlDialect::postgresql);

}  // namespace idemsim::live

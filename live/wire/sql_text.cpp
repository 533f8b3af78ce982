#include "live/wire/sql_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <set>
#include <span>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "live/traffic/call.hpp"

namespace idemsim::live {
namespace {

bool is_in_an_identifier(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
}

std::size_t end_of_identifier(std::string_view sql, std::size_t from) {
  while (from < sql.size() && is_in_an_identifier(sql[from])) ++from;
  return from;
}

// The size of the comment or space that the text starts with, or zero. PostgreSQL's block comments
// nest.
std::size_t size_of_gap(std::string_view sql, SqlDialect dialect) {
  if (std::isspace(static_cast<unsigned char>(sql.front())) != 0) return 1;
  const bool is_mysql = dialect == SqlDialect::mysql;
  if (sql.starts_with("--") || (is_mysql && sql.starts_with('#')))
    return std::min(sql.find('\n'), sql.size());
  if (is_mysql && sql.starts_with("/*")) return std::min(sql.find("*/", 2), sql.size() - 2) + 2;
  std::size_t at = 0;
  for (int depth = 0; at < sql.size() && (depth > 0 || (at == 0 && sql.starts_with("/*")));) {
    const int change = int{sql.substr(at, 2) == "/*"} - int{sql.substr(at, 2) == "*/"};
    depth += change;
    at += change == 0 ? 1 : 2;
  }
  return at;
}

// A doubled quote stands for itself, and in E'...' so does one after a backslash.
std::size_t end_of_quoted(std::string_view sql, std::size_t opening, bool has_escapes) {
  for (std::size_t at = opening + 1; at < sql.size(); ++at) {
    const bool is_a_quote = sql[at] == sql[opening];
    if (is_a_quote && sql.substr(at + 1, 1) != sql.substr(at, 1)) return at + 1;
    if (is_a_quote || (has_escapes && sql[at] == '\\')) ++at;
  }
  return sql.size();
}

std::pair<SqlToken::Kind, std::size_t> first_token_of(std::string_view sql, SqlDialect dialect) {
  using enum SqlToken::Kind;
  const auto is_a_digit_at = [sql](std::size_t at) {
    return at < sql.size() && sql[at] >= '0' && sql[at] <= '9';
  };
  if (dialect == SqlDialect::mysql) {
    if (sql.starts_with('\'') || sql.starts_with('"')) return {string, end_of_quoted(sql, 0, true)};
    if (sql.starts_with('`')) return {word, end_of_quoted(sql, 0, false)};
    if (sql.starts_with('?')) return {parameter, 1};
    if (sql.starts_with('$')) return {symbol, 1};
  }
  if (sql.starts_with('\'')) return {string, end_of_quoted(sql, 0, false)};
  if (sql.starts_with("E'") || sql.starts_with("e'")) return {string, end_of_quoted(sql, 1, true)};
  if (sql.starts_with('"')) return {word, end_of_quoted(sql, 0, false)};
  if (is_in_an_identifier(sql.front()))
    return {is_a_digit_at(0) ? number : word, end_of_identifier(sql, 0)};
  if (!sql.starts_with('$')) return {symbol, 1};
  const std::size_t end = end_of_identifier(sql, 1);
  if (is_a_digit_at(1)) return {parameter, end};
  if (sql.substr(end, 1) != "$") return {symbol, 1};
  const std::string_view tag = sql.substr(0, end + 1);
  const std::size_t closing = sql.find(tag, tag.size());
  return {string, closing == sql.npos ? sql.size() : closing + tag.size()};
}

SqlStatement::Kind kind_of_verb(std::string_view verb) {
  using enum SqlStatement::Kind;
  static const std::map<std::string_view, SqlStatement::Kind> kinds{
      {"begin", begin},        {"start", begin},         {"commit", commit},
      {"end", commit},         {"rollback", rollback},   {"abort", rollback},
      {"select", select},      {"insert", insert},       {"update", update},
      {"delete", update},      {"merge", update},        {"call", update},
      {"do", update},          {"execute", update},      {"set", setting},
      {"reset", setting},      {"show", setting},        {"discard", setting},
      {"deallocate", setting}, {"listen", setting},      {"unlisten", setting},
      {"close", setting},      {"savepoint", savepoint}, {"release", savepoint},
      {"replace", insert},     {"use", setting}};
  const auto found = kinds.find(verb);
  return found == kinds.end() ? other : found->second;
}

}  // namespace

SqlStatement::SqlStatement(std::vector<SqlToken> tokens) : tokens_(std::move(tokens)) {
  std::size_t verb = 0;
  while (word_at(verb) == "(") ++verb;
  // MariaDB's drivers give a statement its timeout in this way.
  if (word_at(0) == "set" && word_at(1) == "statement") verb = position_of("for", 0) + 1;
  kind_ = kind_of_verb(word_at(verb));
  if (word_at(verb) == "with") {
    kind_ = Kind::select;
    // A write can start only a bracket or the main statement, which tells it from FOR UPDATE.
    for (std::size_t at = verb + 1; at < tokens_.size() && kind_ == Kind::select; ++at) {
      const Kind found = kind_of_verb(word_at(at));
      const bool can_start = word_at(at - 1) == "(" || word_at(at - 1) == ")";
      if (!can_start || (found != Kind::insert && found != Kind::update)) continue;
      kind_ = found;
      verb = at;
    }
  }
  if (kind_ == Kind::rollback && position_of("to", 0) < tokens_.size()) kind_ = Kind::savepoint;
  if (word_at(verb) == "prepare" && word_at(verb + 1) != "transaction") kind_ = Kind::setting;
  if (word_at(verb + 1) == "prepared") kind_ = Kind::other;
  if (kind_ == Kind::insert) read_table(position_of("into", verb) + 1);
  if (word_at(verb) == "update") read_table(verb + 1);
  if (kind_ == Kind::select) read_table(position_of("from", verb) + 1);
}

std::string SqlStatement::word_at(std::size_t position) const {
  return position < tokens_.size() ? boost::to_lower_copy(tokens_[position].text) : "";
}

std::size_t SqlStatement::position_of(std::string_view word, std::size_t from) const {
  while (from < tokens_.size() && word_at(from) != word) ++from;
  return from;
}

void SqlStatement::read_table(std::size_t position) {
  while (word_at(position + 1) == ".") position += 2;
  table_ = boost::trim_copy_if(word_at(position),
                               [](char letter) { return letter == '"' || letter == '`'; });
}

std::vector<std::string> SqlStatement::literals(SqlToken::Kind wanted) const {
  std::vector<std::string> found;
  for (const SqlToken& token : tokens_) {
    if (token.kind == wanted) found.push_back(token.text);
  }
  return found;
}

bool SqlStatement::reads_only_the_catalog() const {
  static const std::set<std::string, std::less<>> tables{
      "pg_am",        "pg_attribute", "pg_class", "pg_database", "pg_enum",
      "pg_namespace", "pg_proc",      "pg_range", "pg_settings", "pg_type"};
  static const std::set<std::string, std::less<>> functions{
      "current_database", "current_schema", "current_setting", "pg_backend_pid",
      "set_config",       "version",        "database",        "connection_id"};
  if (kind_ != Kind::select) return false;
  if (!table_.empty()) return tables.contains(table_);
  bool calls_one = word_at(1) == "@";
  for (std::size_t at = 1; at < tokens_.size(); ++at) {
    if (word_at(at + 1) != "(") continue;
    if (!functions.contains(word_at(at))) return false;
    calls_one = true;
  }
  return calls_one;
}

std::string SqlStatement::shape() const {
  std::string words;
  for (const auto& [token_kind, written, follows_a_space] : tokens_) {
    if (follows_a_space && !words.empty()) words += ' ';
    const bool is_a_value =
        token_kind != SqlToken::Kind::word && token_kind != SqlToken::Kind::symbol;
    words += is_a_value ? "?" : written;
    for (const std::string_view repeat : {", ?", ",?", ", (?)", ",(?)"}) {
      const std::string_view item = repeat.substr(repeat.find_first_of("(?"));
      if (words.ends_with(std::string(item).append(repeat)))
        words.resize(words.size() - repeat.size());
    }
  }
  // Drivers number their savepoints and prepared statements.
  if (kind_ == Kind::savepoint || (kind_ == Kind::setting && word_at(0) != "set"))
    std::erase_if(words, [](char letter) { return letter >= '0' && letter <= '9'; });
  return words;
}

std::string SqlStatement::text(const std::vector<std::string>& parameters) const {
  constexpr std::size_t longest_column_list = 8;
  constexpr std::size_t longest_text = 200;
  const std::size_t from = position_of("from", 0);
  const bool cuts = word_at(0) == "select" && from > longest_column_list && from < tokens_.size();
  std::string words = cuts ? tokens_.front().text + " ..." : "";
  const auto is_unnumbered = [](const SqlToken& token) {
    return token.kind == SqlToken::Kind::parameter && token.text == "?";
  };
  for (std::size_t at = cuts ? from : 0; at < tokens_.size(); ++at) {
    const auto& [token_kind, written, follows_a_space] = tokens_[at];
    if (words.size() > longest_text) break;
    if (follows_a_space && !words.empty()) words += ' ';
    std::size_t number = 0;
    if (token_kind == SqlToken::Kind::parameter)
      std::from_chars(written.data() + 1, written.data() + written.size(), number);
    if (is_unnumbered(tokens_[at]))
      number = std::ranges::count_if(std::span(tokens_).first(at + 1), is_unnumbered);
    words += number > 0 && number <= parameters.size() ? parameters[number - 1] : written;
  }
  return excerpt_of(words, longest_text);
}

std::vector<SqlStatement> statements_in(std::string_view sql, SqlDialect dialect) {
  std::vector<SqlStatement> statements;
  std::vector<SqlToken> tokens;
  for (bool follows_a_space = false; !sql.empty();) {
    if (const std::size_t gap = size_of_gap(sql, dialect); gap > 0) {
      sql.remove_prefix(gap);
      follows_a_space = true;
      continue;
    }
    const auto [kind, size] = first_token_of(sql, dialect);
    if (!sql.starts_with(';')) {
      tokens.push_back(
          {kind, std::string(sql.substr(0, size)), std::exchange(follows_a_space, false)});
    } else if (!tokens.empty()) {
      statements.emplace_back(std::exchange(tokens, {}));
    }
    sql.remove_prefix(size);
  }
  if (!tokens.empty()) statements.emplace_back(std::move(tokens));
  return statements;
}

}  // namespace idemsim::live

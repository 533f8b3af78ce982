// Edits that move or remove a statement, or change a part of a condition.
#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "studies/edits/edit_writer.hpp"

namespace idemsim::studies {
namespace {

class Rearrangements {
 public:
  using Span = EditWriter::Span;
  using Statement = EditWriter::Statement;
  using Kind = Edit::Kind;

  explicit Rearrangements(EditWriter& writer) : writer_(writer) {}

  void offer() {
    for (const Statement& statement : writer_.statements) {
      const bool is_one_line =
          writer_.line_of(statement.span) == writer_.tokens[statement.span.last].line;
      if (is_one_line && calls_a_store(statement.span)) move(statement);
      if (writer_.keyword_of(statement) != "return" && !statement.values.empty())
        keep_a_variable_local(statement);
      if (is_a_call_or_an_assignment(statement) && !writer_.does_the_work(statement.span))
        remove(statement);
    }
    for (const std::vector<Span>& clauses : writer_.clauses) drop_a_clause(clauses);
    for (std::size_t token = 0; token < writer_.tokens.size(); ++token) move_a_boundary(token);
  }

 private:
  std::string quoted(const Statement& statement) const {
    constexpr std::size_t most_letters = 40;
    const std::string_view text = writer_.text_of(statement.span);
    return fmt::format("`{}`",
                       excerpt_of(text.substr(0, text.find_first_of("\r\n")), most_letters));
  }

  bool calls_a_store(Span span) const {
    return std::ranges::any_of(writer_.calls, [&](const EditWriter::Call& call) {
      return span.contains(call.span) &&
             (writer_.is_on_the_database(call) || writer_.receiver_of(call) == "redis");
    });
  }

  bool is_a_call_or_an_assignment(const Statement& statement) const {
    constexpr auto others =
        std::to_array<std::string_view>({"if", "for", "while", "repeat", "do", "local", "function",
                                         "return", "break", "goto", "::", "print", "error"});
    return std::ranges::count(others, writer_.keyword_of(statement)) == 0;
  }

  void move(const Statement& statement) {
    const EditWriter::Lines text{std::string(writer_.text_of(statement.span))};
    for (const int distance : {1, 2, 3, -1, -2}) {
      const Statement* other = writer_.sibling_of(statement, distance);
      if (other == nullptr) continue;
      writer_.offer(
          Kind::move, statement.span,
          fmt::format("move {} {}", quoted(statement), distance > 0 ? "down" : "up"),
          {writer_.remove(statement), distance > 0 ? writer_.insert_after(*other, text)
                                                   : writer_.insert_before(*other, text)});
    }
  }

  void remove(const Statement& statement) {
    writer_.offer(Kind::remove, statement.span, "leave out " + quoted(statement),
                  {writer_.remove(statement)});
    if (writer_.sibling_of(statement, 1) == nullptr && writer_.parent_of(statement) != nullptr)
      writer_.offer(Kind::logic, statement.span, "return in place of " + quoted(statement),
                    {writer_.replace(statement.span, "return")});
  }

  void keep_a_variable_local(const Statement& statement) {
    if (writer_.text_at(statement.span.first + 1) != "=") return;
    writer_.offer(Kind::logic, statement.span,
                  fmt::format("make `{}` a local variable, which other threads do not share",
                              writer_.keyword_of(statement)),
                  {writer_.replace(statement.span,
                                   fmt::format("local {}", writer_.text_of(statement.span)))});
  }

  void drop_a_clause(const std::vector<Span>& clauses) {
    const Span whole{clauses.front().first, clauses.back().last};
    for (std::size_t dropped = 0; dropped < clauses.size(); ++dropped) {
      if (writer_.does_the_work(clauses[dropped])) continue;
      // The operator before the clause goes with it, or for the first one the operator after it.
      const Span before{dropped > 0 ? clauses[dropped - 1].last : whole.first,
                        dropped > 0 ? clauses[dropped].last : clauses[1].first};
      const std::string_view kept = writer_.text_at(dropped > 0 ? before.first : before.last);
      writer_.offer(Kind::logic, clauses[dropped],
                    fmt::format("drop `{}` from the condition", writer_.text_of(clauses[dropped])),
                    {writer_.replace(before, std::string(kept))});
    }
  }

  void move_a_boundary(std::size_t token) {
    constexpr auto changes = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"<", "<="}, {"<=", "<"}, {">", ">="}, {">=", ">"}, {"<=", "=="}, {">=", "=="}});
    for (const auto& [from, to] : changes) {
      if (writer_.text_at(token) != from) continue;
      writer_.offer(Kind::logic, {token, token},
                    fmt::format("compare with `{}` in place of `{}`", to, from),
                    {writer_.replace({token, token}, std::string(to))});
    }
  }

  EditWriter& writer_;
};

}  // namespace

void offer_rearrangements(EditWriter& writer) { Rearrangements(writer).offer(); }

}  // namespace idemsim::studies

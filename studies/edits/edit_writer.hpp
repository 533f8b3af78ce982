// What the kinds of edit share: questions about a handler's syntax, and replacements that keep its
// indentation and its line breaks.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "strategies/lua/syntax.hpp"
#include "studies/edits/edits.hpp"

namespace idemsim::studies {

class EditWriter : public strategies::lua::Syntax {
 public:
  using Lines = std::vector<std::string>;

  explicit EditWriter(std::string_view source);

  /// The edit is dropped if `place` is outside a function, or is used by an invariant.
  void offer(Edit::Kind kind, Span place, std::string advice, std::vector<Replacement> replacements,
             std::optional<Span> call = {});
  std::vector<Edit> edits;

  Replacement replace(Span span, std::string text) const;
  Replacement append_to(Span span, std::string text) const;
  Replacement replace(const Statement& statement, const Lines& lines) const;
  Replacement remove(const Statement& statement) const;
  Replacement insert_before(const Statement& statement, const Lines& lines) const;
  Replacement insert_after(const Statement& statement, const Lines& lines) const;

  int line_of(Span span) const { return tokens[span.first].line; }
  std::string_view keyword_of(const Statement& statement) const {
    return text_at(statement.span.first);
  }
  /// The statement that is so many places after this one in its block, or null.
  const Statement* sibling_of(const Statement& statement, int distance) const;
  /// The statement that this one is part of, or null if that is outside its function.
  const Statement* parent_of(const Statement& statement) const;
  /// Null unless the call is a statement of its own, so that its result is ignored.
  const Statement* statement_that_is(const Call& call) const;

  bool is_a_call_of(const Call& call, std::initializer_list<std::string_view> functions) const;
  /// The id of the order that a charge, a refund or an effect is for, as Lua.
  std::string order_id_for(const Call& request) const;
  /// A charge, a refund or an effect.
  bool is_a_request(const Call& call) const;
  /// Which of a request's arguments is the record, counted from 0.
  std::size_t position_of_the_record(const Call& request) const;
  bool is_on_the_database(const Call& call) const;
  bool is_a_transaction(std::string_view name) const { return transactions.contains(name); }
  /// Whether it charges, refunds, has an effect, sends or commits, itself or in a function that it
  /// calls.
  bool does_the_work(Span span) const;

  /// The names of the variables that hold a transaction.
  std::set<std::string_view> transactions;

 private:
  std::size_t offset_of(std::size_t token) const;
  std::size_t end_of(std::size_t token) const {
    return offset_of(token) + tokens[token].text.size();
  }
  std::size_t start_of_line(std::size_t token) const;
  std::size_t end_of_line(std::size_t token) const;
  bool begins_a_line(const Statement& statement) const;
  bool ends_a_line(const Statement& statement) const;
  std::string indent_of(const Statement& statement) const;
  std::string indented(const Statement& statement, const Lines& lines) const;
  /// The span, and those of the file's functions that it uses, directly or not.
  std::vector<Span> with_the_functions_used(Span span) const;

  std::string_view source_;
  std::string_view line_break_;
  std::vector<Span> of_invariants_;
};

/// Each adds its edits to `writer.edits`.
void offer_keys(EditWriter& writer);
void offer_safer_statements(EditWriter& writer, ChargeKind charge);
void offer_error_handling(EditWriter& writer);
void offer_rearrangements(EditWriter& writer);

}  // namespace idemsim::studies

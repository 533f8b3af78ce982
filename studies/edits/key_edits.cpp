// Edits that make the order's id the key of a request, a row or a Redis entry.
#include <algorithm>

#include <fmt/format.h>

#include "studies/edits/edit_writer.hpp"

namespace idemsim::studies {
namespace {

class KeyEdits {
 public:
  using Span = EditWriter::Span;
  using Call = EditWriter::Call;

  explicit KeyEdits(EditWriter& writer) : writer_(writer) {
    for (std::size_t token = 0; token < writer.tokens.size(); ++token) {
      if (writer.text_at(token + 1) == "." && writer.text_at(token + 2) == "order_id")
        records_.insert(writer.text_at(token));
      if (writer.text_at(token) == "handle" && writer.text_at(token - 1) == "function")
        records_.insert(writer.text_at(token + 2));
    }
  }

  void offer() {
    replace_event_ids();
    for (const Call& call : writer_.calls) {
      if (writer_.is_a_request(call)) key_a_request(call);
      if (const std::optional<Span> key = key_of_a_stored_value(call))
        key_a_stored_value(call, *key);
    }
  }

 private:
  std::optional<Span> key_of_a_stored_value(const Call& call) const {
    if (writer_.receiver_of(call) == "redis" && !call.arguments.empty()) return call.arguments[0];
    if (writer_.is_on_the_database(call) && call.arguments.size() > 1 &&
        !writer_.is_a_call_of(call, {"scan"}))
      return call.arguments[1];
    return std::nullopt;
  }

  void replace_event_ids() {
    std::vector<Replacement> all;
    std::optional<Span> first;
    for (std::size_t token = 1; token < writer_.tokens.size(); ++token) {
      if (writer_.text_at(token) != "event_id" || writer_.text_at(token - 1) != ".") continue;
      all.push_back(writer_.replace({token, token}, "order_id"));
      writer_.offer(Edit::Kind::key, {token, token}, "use the order's id in place of the event's",
                    {all.back()});
      if (!first) first = {token, token};
    }
    if (all.size() > 1)
      writer_.offer(Edit::Kind::key, *first, "use the order's id in place of the event's", all);
  }

  void key_a_request(const Call& call) {
    const std::string_view function = writer_.function_of(call);
    const std::size_t record = writer_.position_of_the_record(call);
    // Charges and refunds share their keys, and so may the effects of one receiver.
    std::string key = writer_.order_id_for(call);
    if (function == "refund") key = "\"refund:\" .. " + key;
    if (function == "effect") {
      const std::optional<std::string_view> name = writer_.tokens[call.arguments[0].first].string();
      const bool is_plain = name && call.arguments[0].first == call.arguments[0].last &&
                            name->find_first_of("\"\n") == name->npos;
      key = is_plain ? fmt::format("\"{}:\" .. {}", *name, key)
                     : fmt::format("{} .. \":\" .. {}", writer_.text_of(call.arguments[0]), key);
    }
    if (call.arguments.size() == record + 1) {
      return writer_.offer(Edit::Kind::key, call.span,
                           fmt::format("give the {} an idempotency key", function),
                           {writer_.append_to(call.arguments[record], ", " + key)});
    }
    const Span present = call.arguments[record + 1];
    if (writer_.is_a_transaction(writer_.text_of(present)) || writer_.text_of(present) == key)
      return;
    const std::string advice =
        fmt::format("make the {}'s idempotency key from the order's id alone", function);
    if (function == "charge") change_where_it_is_made(present, call, advice);
    writer_.offer(Edit::Kind::key, present, advice, {writer_.replace(present, key)}, call.span);
  }

  void key_a_stored_value(const Call& call, Span key) {
    const std::string_view text = writer_.text_of(key);
    if (text.ends_with(".order_id") && key.last == key.first + 2) return;
    if (writer_.tokens[key.first].string() && key.first == key.last) return;
    const std::string advice = "make the key from the order's id alone";
    change_where_it_is_made(key, call, advice);
    for (const std::string_view record : records_) {
      std::vector<Replacement> everywhere;
      for (const Call& other : writer_.calls) {
        const std::optional<Span> same = key_of_a_stored_value(other);
        if (same && writer_.text_of(*same) == text)
          everywhere.push_back(writer_.replace(*same, with_its_prefix(key, record)));
      }
      writer_.offer(Edit::Kind::key, key, advice, std::move(everywhere), call.span);
    }
  }

  // A key such as "lock:" .. x keeps its first part, which tells it from other keys.
  std::string with_its_prefix(Span key, std::string_view record) const {
    const bool has_one =
        writer_.tokens[key.first].string() && writer_.text_at(key.first + 1) == "..";
    return fmt::format("{}{}{}.order_id", has_one ? writer_.text_at(key.first) : "",
                       has_one ? " .. " : "", record);
  }

  // The key may be a variable, or the result of one of the file's own functions.
  void change_where_it_is_made(Span key, const Call& call, const std::string& advice,
                               int depth = 0) {
    const std::string_view name = writer_.text_at(key.first);
    const bool is_a_variable = key.first == key.last;
    if (depth > 2 || (!is_a_variable && writer_.text_at(key.first + 1) != "(")) return;
    for (const EditWriter::Statement& statement : writer_.statements) {
      if (statement.values.size() != 1 || statement.span.first > key.first) continue;
      const Span value = statement.values.front();
      const bool makes_it =
          is_a_variable
              ? writer_.text_at(value.first - 1) == "=" && writer_.text_at(value.first - 2) == name
              : writer_.keyword_of(statement) == "return" && function_around(statement) == name;
      if (!makes_it || value.contains(key)) continue;
      for (const std::string_view record : records_) {
        const std::string text = with_its_prefix(value, record);
        if (text != writer_.text_of(value))
          writer_.offer(Edit::Kind::key, value, advice, {writer_.replace(value, text)}, call.span);
      }
      change_where_it_is_made(value, call, advice, depth + 1);
    }
  }

  std::string_view function_around(const EditWriter::Statement& statement) const {
    const EditWriter::Statement* outermost = &statement;
    while (const EditWriter::Statement* parent = writer_.parent_of(*outermost)) outermost = parent;
    const std::optional<std::size_t> owner = writer_.blocks[outermost->block].owner;
    if (!owner) return "";
    const std::size_t first = writer_.statements[*owner].span.first;
    return writer_.text_at(writer_.text_at(first + 1) == "function" ? first + 2 : first + 1);
  }

  EditWriter& writer_;
  /// The names under which the file has a record. One that is not in scope gives a Lua error.
  std::set<std::string_view> records_;
};

}  // namespace

void offer_keys(EditWriter& writer) { KeyEdits(writer).offer(); }

}  // namespace idemsim::studies

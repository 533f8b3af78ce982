// Edits that make a call safer: a send that is waited for, a statement inside the transaction, a
// read that locks, and a write whose condition is checked.
#include <algorithm>

#include <fmt/format.h>

#include "studies/edits/edit_writer.hpp"

namespace idemsim::studies {
namespace {

class StatementEdits {
 public:
  using Span = EditWriter::Span;
  using Call = EditWriter::Call;
  using Statement = EditWriter::Statement;
  using Kind = Edit::Kind;

  StatementEdits(EditWriter& writer, ChargeKind charge) : writer_(writer), charge_(charge) {}

  void offer() {
    for (const Call& call : writer_.calls) {
      if (writer_.is_a_call_of(call, {"produce"})) wait_for_the_send(call);
      if (writer_.is_a_request(call) && writer_.function_of(call) == "charge")
        charge_in_a_transaction(call);
      if (writer_.is_on_the_database(call)) change_how_it_is_sent(call);
      if (writer_.is_on_the_database(call) && writer_.function_of(call) == "update")
        add_a_condition(call);
      if (writer_.is_on_the_database(call) || writer_.receiver_of(call) == "redis")
        use_the_result(call);
    }
  }

 private:
  void wait_for_the_send(const Call& call) {
    if (call.arguments.size() != 3) return;
    const Span options = call.arguments[2];
    for (std::size_t token = options.first; token < options.last; ++token) {
      if (writer_.text_at(token) != "wait" || writer_.text_at(token + 2) != "false") continue;
      const bool is_the_only_option = options.last == options.first + 4;
      writer_.offer(Kind::wait, call.span, "wait for the send",
                    {is_the_only_option ? writer_.replace({options.first - 1, options.last}, "")
                                        : writer_.replace({token + 2, token + 2}, "true")});
    }
  }

  void charge_in_a_transaction(const Call& charge) {
    const Span last = charge.arguments.back();
    if (charge_ != ChargeKind::database || writer_.is_a_transaction(writer_.text_of(last))) return;
    for (const std::string_view transaction : writer_.transactions) {
      writer_.offer(Kind::transaction, charge.span, "charge inside the transaction",
                    {writer_.append_to(last, fmt::format(", {}", transaction))});
    }
    for (const Call& write : writer_.calls) {
      if (writer_.receiver_of(write) == "db" && !write.is_protected &&
          writer_.is_a_call_of(write, {"insert", "insert_if_absent", "update"}))
        share_a_new_transaction(charge, write);
    }
  }

  void share_a_new_transaction(const Call& charge, const Call& write) {
    for (const Statement* one = &writer_.statements[charge.statement]; one != nullptr;
         one = writer_.parent_of(*one)) {
      for (const Statement* other = &writer_.statements[write.statement]; other != nullptr;
           other = writer_.parent_of(*other)) {
        if (one->block != other->block) continue;
        const bool charges_first = one->position < other->position;
        return writer_.offer(
            Kind::transaction, write.span, "write the row and the charge in one transaction",
            {writer_.insert_before(
                 charges_first ? *one : *other,
                 {R"(local tx = db.begin{lock_timeout = "5s", idle_timeout = "60s"})"}),
             writer_.replace({write.name.first, write.name.first + 1}, "tx:"),
             writer_.append_to(charge.arguments.back(), ", tx"),
             writer_.insert_after(charges_first ? *other : *one, {"tx:commit()"})});
      }
    }
  }

  void change_how_it_is_sent(const Call& call) {
    const std::string_view receiver = writer_.receiver_of(call);
    const Span up_to_the_function{call.name.first, call.name.last - 1};
    if (receiver == "db.replica")
      writer_.offer(Kind::transaction, call.span, "read from the primary",
                    {writer_.replace(up_to_the_function, "db.")});
    if (writer_.is_a_transaction(receiver) && writer_.function_of(call) == "select") {
      writer_.offer(Kind::transaction, call.span, "lock the row when you read it",
                    {writer_.replace({call.name.last, call.name.last}, "select_for_update")});
    }
    if (receiver != "db" || call.is_protected || writer_.function_of(call) == "begin") return;
    for (const std::string_view transaction : writer_.transactions) {
      writer_.offer(Kind::transaction, call.span, "run the statement inside the transaction",
                    {writer_.replace(up_to_the_function, fmt::format("{}:", transaction))});
    }
  }

  // Each `name = "text"`, `name = true` and `name = false` in the span, as the place of its name.
  std::vector<std::size_t> fields_with_a_literal(Span span) const {
    std::vector<std::size_t> fields;
    for (std::size_t token = span.first + 1; token + 3 <= span.last; ++token) {
      const std::string_view value = writer_.text_at(token + 2);
      const std::string_view after = writer_.text_at(token + 3);
      if (writer_.text_at(token + 1) == "=" && (after == "," || after == "}") &&
          (writer_.tokens[token + 2].string() || value == "true" || value == "false"))
        fields.push_back(token);
    }
    return fields;
  }

  // The condition is that the field still has one of the other values that the file gives it.
  void add_a_condition(const Call& update) {
    if (update.arguments.size() != 3) return;
    for (const std::size_t field : fields_with_a_literal(update.arguments[2])) {
      std::set<std::string_view> values{writer_.text_at(field + 2)};
      for (const std::size_t other : fields_with_a_literal({0, writer_.tokens.size() - 1})) {
        if (writer_.text_at(other) != writer_.text_at(field) ||
            !values.insert(writer_.text_at(other + 2)).second)
          continue;
        const std::string condition =
            fmt::format("{} = {}", writer_.text_at(field), writer_.text_at(other + 2));
        writer_.offer(Kind::condition, update.span, "update the row only while it has " + condition,
                      {writer_.append_to(update.arguments[2],
                                         fmt::format(", {{where = {{{}}}}}", condition))});
      }
    }
  }

  void use_the_result(const Call& call) {
    const Statement* statement = writer_.statement_that_is(call);
    if (statement == nullptr || call.is_protected ||
        !writer_.is_a_call_of(call, {"insert", "insert_if_absent", "update", "set_nx"}))
      return;
    std::string test(writer_.text_of(call.span));
    if (writer_.function_of(call) == "insert") {
      test.insert(writer_.text_of(call.name).size(), "_if_absent");
      writer_.offer(Kind::condition, call.span, "leave a row that is already there alone",
                    {writer_.replace(call.span, test)});
    }
    const std::string advice = "do the work only if this write changes something";
    for (const int distance : {1, -1}) {
      const Statement* work = writer_.sibling_of(*statement, distance);
      if (work == nullptr || !writer_.does_the_work(work->span) ||
          writer_.text_of(work->span).find('\n') != std::string::npos)
        continue;
      writer_.offer(Kind::condition, call.span, advice,
                    {writer_.replace(call.span, fmt::format("if {} then {} end", test,
                                                            writer_.text_of(work->span))),
                     writer_.remove(*work)});
    }
    writer_.offer(Kind::condition, call.span, advice,
                  {writer_.replace(call.span, fmt::format("if not {} then return end", test))});
  }

  EditWriter& writer_;
  ChargeKind charge_;
};

}  // namespace

void offer_safer_statements(EditWriter& writer, ChargeKind charge) {
  StatementEdits(writer, charge).offer();
}

}  // namespace idemsim::studies

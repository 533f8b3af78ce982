// Edits of what a handler does when a call has failed, or when it cannot do its work yet.
#include <fmt/format.h>

#include "studies/edits/edit_writer.hpp"

namespace idemsim::studies {
namespace {

class ErrorEdits {
 public:
  using Call = EditWriter::Call;
  using Statement = EditWriter::Statement;
  using Kind = Edit::Kind;

  explicit ErrorEdits(EditWriter& writer) : writer_(writer) {}

  void offer() {
    for (const Call& call : writer_.calls) {
      if (call.is_protected) pass_the_error_on(call);
      if (writer_.is_a_request(call)) park_what_is_in_doubt(call);
      if (writer_.is_a_call_of(call, {"fail_at"}) && !call.arguments.empty()) {
        writer_.offer(Kind::rethrow, call.span, "have the whole batch delivered again",
                      {writer_.replace(call.arguments[0], "1")});
      }
    }
    for (const Statement& statement : writer_.statements) {
      if (writer_.text_of(statement.span) != "return") continue;
      writer_.offer(Kind::retry, statement.span,
                    "have the record delivered again, and do not acknowledge it",
                    {writer_.replace(statement.span, R"(return retry_later("1s"))")});
    }
  }

 private:
  struct Caught {
    std::string_view ok;
    std::string_view error;
  };

  // The two names in `local ok, err = pcall(...)`.
  std::optional<Caught> caught_by(const Call& call) const {
    const std::size_t first = call.span.first;
    if (!call.is_protected || writer_.text_at(first - 1) != "=" ||
        writer_.text_at(first - 3) != ",")
      return std::nullopt;
    return Caught{writer_.text_at(first - 4), writer_.text_at(first - 2)};
  }

  void pass_the_error_on(const Call& call) {
    const std::string advice = "pass the error on to the error handler";
    const Statement& statement = writer_.statements[call.statement];
    if (writer_.statement_that_is(call) != nullptr && !call.arguments.empty()) {
      writer_.offer(
          Kind::rethrow, call.span, advice,
          {writer_.replace({call.span.first, call.span.first + 1}, ""),
           writer_.replace({call.name.last + 1, call.arguments.front().first},
                           fmt::format("({}", writer_.text_at(call.arguments.front().first)))});
    }
    const std::optional<Caught> caught = caught_by(call);
    if (!caught) return;
    const std::string rethrow = fmt::format("error({})", caught->error);
    const Statement& last = writer_.statements[writer_.blocks[statement.block].statements.back()];
    // Each branch that follows the call may be the one that handles its error.
    for (const Statement& each : writer_.statements) {
      if (each.span.first <= statement.span.last || each.span.last > last.span.last ||
          each.block == statement.block || writer_.sibling_of(each, 1) != nullptr ||
          writer_.text_of(each.span) == rethrow)
        continue;
      if (writer_.keyword_of(each) == "return") {
        writer_.offer(Kind::rethrow, each.span, advice, {writer_.replace(each.span, rethrow)});
        continue;
      }
      writer_.offer(Kind::rethrow, each.span, "stop at the first failure",
                    {writer_.insert_after(each, {"break"})});
      writer_.offer(Kind::rethrow, each.span, advice, {writer_.insert_after(each, {rethrow})});
    }
    const std::string check = fmt::format("if not {} then {} end", caught->ok, rethrow);
    writer_.offer(Kind::rethrow, last.span, advice, {writer_.insert_after(last, {check})});
    writer_.offer(Kind::rethrow, call.span, advice, {writer_.insert_after(statement, {check})});
  }

  void park_what_is_in_doubt(const Call& call) {
    const Statement& statement = writer_.statements[call.statement];
    const std::string_view function = writer_.function_of(call);
    const std::size_t record = writer_.position_of_the_record(call);
    const std::string key = writer_.order_id_for(call);
    if (call.arguments.size() > record + 1 &&
        !writer_.is_a_transaction(writer_.text_of(call.arguments.back()))) {
      writer_.offer(
          Kind::park, call.span, "park the order before its idempotency key can be forgotten",
          {writer_.insert_before(
              statement,
              {fmt::format(R"(db.insert_if_absent("{}_attempts", {}, {{since = now()}}))", function,
                           key),
               fmt::format(
                   R"(if now() - db.select("{}_attempts", {}).since > millis("21h") then return park() end)",
                   function, key)})});
    }
    if (function == "effect") return;
    const auto park_after_a_500 = [](Caught caught) {
      return fmt::format(R"(if not {} and {}.kind == "server-error" then return park() end)",
                         caught.ok, caught.error);
    };
    const auto accept_a_decline = [](Caught caught) {
      return fmt::format(R"(if not {} and {}.kind == "declined" then return end)", caught.ok,
                         caught.error);
    };
    if (const std::optional<Caught> caught = caught_by(call)) {
      writer_.offer(Kind::gateway_answers, call.span, "park the order after an HTTP 500",
                    {writer_.insert_after(statement, {park_after_a_500(*caught)})});
      writer_.offer(Kind::gateway_answers, call.span, "acknowledge a declined card",
                    {writer_.insert_after(statement, {accept_a_decline(*caught)})});
    } else if (writer_.statement_that_is(call) != nullptr && !call.is_protected) {
      const std::string_view arguments =
          writer_.text_of({call.arguments.front().first, call.arguments.back().last});
      writer_.offer(
          Kind::gateway_answers, call.span,
          "retry neither a declined card nor an HTTP 500, after which the order is parked",
          {writer_.replace(statement,
                           {fmt::format("local ok, err = pcall({}, {})", function, arguments),
                            park_after_a_500({"ok", "err"}),
                            R"(if not ok and err.kind ~= "declined" then error(err) end)"})});
    }
  }

  EditWriter& writer_;
};

}  // namespace

void offer_error_handling(EditWriter& writer) { ErrorEdits(writer).offer(); }

}  // namespace idemsim::studies

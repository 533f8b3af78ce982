#include "studies/edits/edit_writer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace idemsim::studies {

EditWriter::EditWriter(std::string_view source)
    : Syntax(source),
      source_(source),
      line_break_(source.find("\r\n") != source.npos ? "\r\n" : "\n") {
  for (const Call& call : calls) {
    if (text_of(call.name) == "db.begin" && text_at(call.span.first - 1) == "=")
      transactions.insert(text_at(call.span.first - 2));
    if (text_at(call.name.last - 1) == ":" &&
        is_a_call_of(call, {"insert", "insert_if_absent", "update", "select", "select_for_update",
                            "commit"}))
      transactions.insert(receiver_of(call));
    if (text_of(call.name) == "invariant")
      std::ranges::copy(with_the_functions_used(call.span), std::back_inserter(of_invariants_));
  }
}

std::vector<EditWriter::Span> EditWriter::with_the_functions_used(Span span) const {
  std::vector<Span> used{span};
  for (std::size_t next = 0; next < used.size(); ++next) {
    for (const Statement& statement : statements) {
      const std::size_t first = statement.span.first;
      std::size_t name = first;
      while (text_at(name) == "local" || text_at(name) == "function") ++name;
      // At the top level, any assignment may hold a function, or a table of them.
      const bool defines_one = text_at(name - 1) == "function" || text_at(name + 2) == "function" ||
                               (statement.block == 0 && !statement.values.empty());
      if (!defines_one || std::ranges::count(used, statement.span) > 0) continue;
      for (std::size_t token = used[next].first; token <= used[next].last; ++token) {
        if (text_at(token) != text_at(name) || text_at(token - 1) == "." ||
            text_at(token - 1) == ":")
          continue;
        used.push_back(statement.span);
        break;
      }
    }
  }
  return used;
}

void EditWriter::offer(Edit::Kind kind, Span place, std::string advice,
                       std::vector<Replacement> replacements, std::optional<Span> call) {
  const auto contains_it = [place](Span outer) { return outer.contains(place); };
  const bool is_in_a_function = std::ranges::any_of(statements, [&](const Statement& statement) {
    return blocks[statement.block].is_a_function && contains_it(statement.span);
  });
  if (!is_in_a_function || std::ranges::any_of(of_invariants_, contains_it)) return;
  edits.push_back({kind, std::move(advice), line_of(place), line_of(call.value_or(place)),
                   std::move(replacements)});
}

std::size_t EditWriter::offset_of(std::size_t token) const {
  return static_cast<std::size_t>(tokens[token].text.data() - source_.data());
}
std::size_t EditWriter::start_of_line(std::size_t token) const {
  return source_.rfind('\n', offset_of(token)) + 1;
}
std::size_t EditWriter::end_of_line(std::size_t token) const {
  return std::min(source_.find('\n', end_of(token)), source_.size() - 1) + 1;
}

bool EditWriter::begins_a_line(const Statement& statement) const {
  const std::size_t first = statement.span.first;
  return source_.find_first_not_of(" \t", start_of_line(first)) == offset_of(first);
}
bool EditWriter::ends_a_line(const Statement& statement) const {
  const std::size_t last = statement.span.last;
  return last + 1 < tokens.size() && offset_of(last + 1) >= end_of_line(last);
}

std::string EditWriter::indent_of(const Statement& statement) const {
  const std::string_view line = source_.substr(start_of_line(statement.span.first));
  return std::string(line.substr(0, line.find_first_not_of(" \t")));
}
std::string EditWriter::indented(const Statement& statement, const Lines& lines) const {
  std::string text;
  for (const std::string& line : lines)
    text.append(indent_of(statement)).append(line).append(line_break_);
  return text;
}

Replacement EditWriter::replace(Span span, std::string text) const {
  return {offset_of(span.first), text_of(span).size(), std::move(text)};
}
Replacement EditWriter::append_to(Span span, std::string text) const {
  return {end_of(span.last), 0, std::move(text)};
}

Replacement EditWriter::replace(const Statement& statement, const Lines& lines) const {
  const std::string between =
      begins_a_line(statement) ? std::string(line_break_) + indent_of(statement) : " ";
  return replace(statement.span, fmt::format("{}", fmt::join(lines, between)));
}

Replacement EditWriter::remove(const Statement& statement) const {
  if (!begins_a_line(statement) || !ends_a_line(statement)) {
    Replacement removal = replace(statement.span, "");
    if (source_.substr(end_of(statement.span.last)).starts_with(' ')) ++removal.length;
    return removal;
  }
  const std::size_t start = start_of_line(statement.span.first);
  return {start, end_of_line(statement.span.last) - start, ""};
}

Replacement EditWriter::insert_before(const Statement& statement, const Lines& lines) const {
  if (begins_a_line(statement))
    return {start_of_line(statement.span.first), 0, indented(statement, lines)};
  return {offset_of(statement.span.first), 0, fmt::format("{} ", fmt::join(lines, " "))};
}

Replacement EditWriter::insert_after(const Statement& statement, const Lines& lines) const {
  if (ends_a_line(statement))
    return {end_of_line(statement.span.last), 0, indented(statement, lines)};
  return append_to(statement.span, fmt::format(" {}", fmt::join(lines, " ")));
}

const EditWriter::Statement* EditWriter::sibling_of(const Statement& statement,
                                                    int distance) const {
  const std::vector<std::size_t>& siblings = blocks[statement.block].statements;
  const std::ptrdiff_t position = static_cast<std::ptrdiff_t>(statement.position) + distance;
  if (position < 0 || position >= std::ssize(siblings)) return nullptr;
  return &statements[siblings[static_cast<std::size_t>(position)]];
}

const EditWriter::Statement* EditWriter::parent_of(const Statement& statement) const {
  const Block& block = blocks[statement.block];
  return block.owner && !block.is_a_function ? &statements[*block.owner] : nullptr;
}

const EditWriter::Statement* EditWriter::statement_that_is(const Call& call) const {
  const Statement& statement = statements[call.statement];
  return statement.span == call.span ? &statement : nullptr;
}

bool EditWriter::is_a_call_of(const Call& call,
                              std::initializer_list<std::string_view> functions) const {
  return std::ranges::count(functions, function_of(call)) > 0;
}

std::string EditWriter::order_id_for(const Call& request) const {
  const Span record = request.arguments.at(position_of_the_record(request));
  const bool looks_it_up = text_at(record.first) == "order" && record.last == record.first + 3;
  return looks_it_up ? std::string(text_at(record.first + 2))
                     : fmt::format("{}.order_id", text_of(record));
}

bool EditWriter::is_a_request(const Call& call) const {
  return receiver_of(call).empty() && is_a_call_of(call, {"charge", "refund", "effect"}) &&
         call.arguments.size() > position_of_the_record(call);
}

std::size_t EditWriter::position_of_the_record(const Call& request) const {
  return function_of(request) == "effect" ? 1 : 0;
}

bool EditWriter::is_on_the_database(const Call& call) const {
  const std::string_view receiver = receiver_of(call);
  return receiver == "db" || receiver == "db.replica" || is_a_transaction(receiver);
}

bool EditWriter::does_the_work(Span span) const {
  const std::vector<Span> used = with_the_functions_used(span);
  return std::ranges::any_of(calls, [&](const Call& call) {
    return (is_a_request(call) || is_a_call_of(call, {"produce", "commit"})) &&
           std::ranges::any_of(used, [&call](Span each) { return each.contains(call.span); });
  });
}

std::vector<Edit> edits_of(std::string_view source, ChargeKind charge) {
  constexpr std::ptrdiff_t most_lines = 1'000;
  constexpr std::size_t most_tokens = 10'000;
  if (std::ranges::count(source, '\n') > most_lines ||
      strategies::lua::tokens_of(source).size() > most_tokens)
    return {};
  EditWriter writer(source);
  offer_keys(writer);
  offer_safer_statements(writer, charge);
  offer_error_handling(writer);
  offer_rearrangements(writer);
  std::ranges::stable_sort(writer.edits, {}, &Edit::kind);
  return std::move(writer.edits);
}

}  // namespace idemsim::studies

// PostgreSQL's protocol 3. One request is all the messages up to a Sync or a simple Query.
#include <algorithm>

#include <boost/algorithm/string.hpp>

#include "live/wire/fields.hpp"
#include "live/wire/protocol.hpp"
#include "live/wire/sql_state.hpp"

namespace idemsim::live {
namespace {

using namespace std::string_literals;
using Found = event::CallEnded::Found;

constexpr std::int32_t first_special_request = 80877102;
constexpr std::size_t ready_size = 6;

struct Message {
  char type;
  std::string_view body;
};

// Calls `visit` on each whole message until it returns true, and returns where that one ends.
template <class Visit>
std::size_t until(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0; at + 5 <= bytes.size();) {
    const std::size_t end =
        at + 1 + std::max(Reader(bytes.substr(at + 1)).number<std::uint32_t>(), 4U);
    if (end > bytes.size()) break;
    if (visit(Message{bytes[at], bytes.substr(at + 5, end - at - 5)})) return end;
    at = end;
  }
  return 0;
}

std::string message(char type, const std::string& body) {
  return type + bytes_of(static_cast<std::int32_t>(body.size() + 4)) + body;
}

// Startup messages have no type byte, so their first byte is the zero high byte of their length.
bool is_opening(std::string_view request) { return request.starts_with('\0'); }

struct Statement {
  std::string sql;
  std::vector<std::string> parameters;
};

bool is_a_write(const std::string& verb) {
  return verb == "insert" || verb == "update" || verb == "delete" || verb == "merge" ||
         verb == "call";
}

// Splits a statement into lower-case words, starting at its verb. The verb of a WITH statement is
// its first INSERT, UPDATE or other write, and otherwise SELECT.
std::vector<std::string> words_of(std::string sql) {
  for (const auto& [opening, closing] : {std::pair{"/*", "*/"}, {"--", "\n"}}) {
    for (std::size_t at = sql.find(opening); at != sql.npos; at = sql.find(opening, at))
      sql.replace(at, sql.find(closing, at + 2) - at, " ");
  }
  std::vector<std::string> words;
  boost::split(words, boost::to_lower_copy(sql), !boost::is_alnum() && !boost::is_any_of("_"));
  std::erase(words, "");
  std::erase(words, "public");
  if (words.empty() || words.front() != "with") return words;
  words.front() = "select";
  const auto write = std::ranges::find_if(words, is_a_write);
  return {write == words.end() ? words.begin() : write, words.end()};
}

class PostgresProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override {
    if (!is_opening(bytes))
      return until(bytes, [](Message each) {
        return std::string_view("SQpXH").find(each.type) != std::string_view::npos;
      });
    const std::size_t size =
        bytes.size() < 8 ? 8 : std::max(Reader(bytes).number<std::uint32_t>(), 8U);
    return size <= bytes.size() ? size : 0;
  }

  // A reply ends with ReadyForQuery, or with a request for a password.
  std::size_t reply_size(std::string_view bytes, const Exchange* awaited) override {
    if (awaited != nullptr && is_opening(awaited->request) &&
        Reader(std::string_view(awaited->request).substr(4)).number<std::int32_t>() >=
            first_special_request) {
      return std::min<std::size_t>(bytes.size(), 1);
    }
    return until(bytes, [awaited](Message each) {
      return awaited == nullptr || each.type == 'Z' ||
             (each.type == 'R' && Reader(each.body).number<std::int32_t>() != 0);
    });
  }

  void parse_request(Exchange& exchange) override {
    if (is_opening(exchange.request)) return;
    until(exchange.request, [&](Message each) {
      Reader in(each.body);
      if (each.type == 'Q') classify({std::string(in.c_string())}, exchange);
      if (each.type == 'B') classify(bound(in), exchange);
      if (each.type == 'P') {
        std::string& sql = prepared_[std::string(in.c_string())];
        sql = in.c_string();
      }
      exchange.has_reply = each.type != 'X' && each.type != 'H';
      return false;
    });
  }

  // A failed statement must abort the real transaction, and a failed COMMIT must roll it back.
  std::string substitute_request(const Exchange& exchange) override {
    const bool ends =
        exchange.operation == Operation::db_commit || exchange.operation == Operation::db_rollback;
    return message('Q', ends ? "ROLLBACK\0"s : "SELECT 1/0\0"s);
  }
  std::string error_reply(const Exchange& exchange, std::string_view reply) override {
    const auto state = std::ranges::find(sql_states, ErrorKind{*exchange.error},
                                         [](auto pair) { return pair.second; });
    const std::string code(state == sql_states.end() ? sql_states.front().first : state->first);
    return message('E', "SERROR\0VERROR\0C"s + code + "\0Mfailed by the script\0\0"s) +
           std::string(reply.substr(reply.size() - ready_size));
  }

  void on_reply_from_server(Exchange& /*exchange*/, std::string_view reply) override {
    if (!reply.ends_with(message('Z', "I"))) return;
    order_.reset();
    if (std::exchange(wrote_, false)) observer.on_write(host, Service::database);
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    std::string_view tag;
    std::optional<ErrorKind> error;
    until(reply, [&](Message each) {
      Reader in(each.body);
      if (each.type == 'C') tag = in.c_string();
      while (each.type == 'E' && in.left() > 1) {
        if (const std::string_view field = in.c_string(); field.starts_with('C'))
          error = error_of_state(field.substr(1));
      }
      return false;
    });
    if (error) return report(exchange, *error);
    const bool none = tag.ends_with(" 0");
    if (exchange.operation == Operation::db_select)
      return report(exchange, none ? Found::nothing : Found::existing);
    if (exchange.operation == Operation::db_commit && tag == "ROLLBACK")
      return report(exchange, Found::rolled_back);
    if (!none) return report(exchange, Found::done);
    report(exchange, exchange.operation == Operation::db_insert ? Found::existing : Found::nothing);
  }

  void on_close() override {
    if (!order_) return;
    observer.world.trace.emit(event::TransactionAbandoned{
        host, *order_, event::TransactionAbandoned::Why::connection_closed});
  }

 private:
  Statement bound(Reader& in) {
    in.c_string();
    Statement statement{prepared_[std::string(in.c_string())]};
    in.take(std::size_t{2} * in.number<std::uint16_t>());
    for (int count = in.number<std::uint16_t>(); count > 0; --count)
      statement.parameters.emplace_back(in.take(std::max(in.number<std::int32_t>(), 0)));
    return statement;
  }

  // Statements from a driver, a pool or a migration belong to no order, so they get no operation.
  void classify(Statement statement, Exchange& exchange) {
    const std::vector<std::string> words = words_of(statement.sql);
    if (words.empty()) return;
    const std::string& verb = words.front();
    if ((verb == "commit" || verb == "rollback") && words.size() == 1 && order_) {
      exchange.operation = verb == "commit" ? Operation::db_commit : Operation::db_rollback;
      exchange.orders = {*order_};
    }
    const bool reads = verb == "select" && std::ranges::count(words, "from") > 0;
    if (!reads && !is_a_write(verb)) return;
    const std::string table = verb == "insert" && words.size() > 2 ? words[2] : "";
    wrote_ = wrote_ || !reads;

    std::vector<std::string> pieces;
    boost::split(pieces, statement.sql, boost::is_any_of("'"));
    for (std::size_t quoted = 1; quoted < pieces.size(); quoted += 2)
      statement.parameters.push_back(pieces[quoted]);
    const auto named = std::ranges::find_if(statement.parameters, [this](const std::string& text) {
      return observer.order_named(host, text).has_value();
    });
    const bool has_key = named != statement.parameters.end();
    if (!has_key && (reads || !observer.current_order(host))) return;
    order_ = has_key ? observer.order_named(host, *named) : observer.current_order(host);
    exchange.orders = {*order_};
    exchange.key = has_key && table != "charges" && table != "parked" ? *named : "";
    exchange.operation = verb == "insert" ? Operation::db_insert : Operation::db_update;
    if (reads) exchange.operation = Operation::db_select;
    if (table == "parked") exchange.operation = Operation::park;
    if (table == "charges" && observer.world.scenario.charge == ChargeKind::database)
      exchange.operation = Operation::charge;
  }

  std::map<std::string, std::string> prepared_;
  /// The order that the open transaction belongs to.
  std::optional<PaymentId> order_;
  bool wrote_ = false;
};

}  // namespace

std::unique_ptr<Protocol> postgres_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<PostgresProtocol>(observer, host);
}

}  // namespace idemsim::live

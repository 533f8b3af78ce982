// What a consumer's PostgreSQL traffic means for the orders. One request is all the messages up to
// a Sync or a simple Query.
#include "live/wire/postgres_messages.hpp"
#include "live/wire/sql_protocol.hpp"
#include "live/wire/sql_state.hpp"

namespace idemsim::live {
namespace {

using namespace std::string_literals;

constexpr std::int32_t cancel_request = 80877102;
constexpr std::int32_t tls_request = 80877103;
constexpr std::size_t ready_size = 6;

// Startup messages have no type byte, so their first byte is the zero high byte of their length.
bool is_opening(std::string_view request) { return request.starts_with('\0'); }
std::int32_t opening_code(std::string_view request) {
  return is_opening(request) ? Reader(request.substr(4)).number<std::int32_t>() : 0;
}

bool is_one_of_types(char type, std::string_view types) { return types.find(type) != types.npos; }

// The comment tells it from the service's statements in the server's log.
std::string own_query(const std::string& sql) {
  return postgres_message('Q', "/* idemsim */ " + sql + '\0');
}

bool asks_for_the_data_of_a_copy(std::string_view reply) {
  return visit_messages(reply, [](PostgresMessage each) { return each.type == 'G'; }) > 0;
}

std::string result_text(const Call& call, const std::string& tag) {
  if (call.operation == Operation::db_commit && tag == "ROLLBACK")
    return "rolled back, because an earlier statement failed";
  const std::string count = tag.substr(tag.rfind(' ') + 1);
  if (count.empty() || count.find_first_not_of("0123456789") != count.npos) return "ok";
  return count + (count == "1" ? " row" : " rows");
}

class PostgresProtocol final : public SqlProtocol {
 public:
  PostgresProtocol(TrafficObserver& seen, sim::HostId caller)
      : SqlProtocol(seen, caller, SqlDialect::postgresql) {}

  // A Flush and the data of a COPY are passed on at once, since the client may wait after them.
  std::size_t request_size(std::string_view bytes) override {
    if (!is_opening(bytes)) {
      return visit_messages(
          bytes, [](PostgresMessage each) { return is_one_of_types(each.type, "SQFpXHdcf"); });
    }
    const std::size_t size =
        bytes.size() < 8 ? 8 : std::max(Reader(bytes).number<std::uint32_t>(), 8U);
    return size <= bytes.size() ? size : 0;
  }

  // A reply ends with ReadyForQuery, or where the server waits for a password or a COPY's data.
  std::size_t reply_size(std::string_view bytes, const Exchange* awaited) override {
    if (awaited != nullptr && opening_code(awaited->request) >= cancel_request)
      return std::min<std::size_t>(bytes.size(), 1);
    return visit_messages(bytes, [awaited](PostgresMessage each) {
      return awaited == nullptr || each.type == 'Z' || each.type == 'G' ||
             (each.type == 'R' && Reader(each.body).number<std::int32_t>() != 0);
    });
  }

  std::optional<std::string> agreement_to_tls(std::string_view request) override {
    return can_serve_tls && opening_code(request) == tls_request ? std::optional("S"s)
                                                                 : std::nullopt;
  }

  void parse_request(Exchange& exchange) override {
    wants_tls_ = opening_code(exchange.request) == tls_request;
    if (opening_code(exchange.request) >> 16 == 3) exchange.request = admitted(exchange.request);
    if (is_opening(exchange.request)) return;
    visit_messages(exchange.request, [&](PostgresMessage each) {
      read_message(each);
      // The end of a COPY's data gets a reply at once, unless the client is to send a Sync.
      exchange.has_reply = is_one_of_types(each.type, "SQFp") ||
                           (is_one_of_types(each.type, "cf") && std::exchange(is_copying_, false));
      return false;
    });
    // What was flushed is not committed before the Sync, so its calls count as part of that.
    if (!exchange.has_reply) return;
    for (Call& call : std::exchange(calls_, {})) exchange.add(std::move(call));
    exchange.parts = std::exchange(parts_, 0);
    last_request_begins_ = std::exchange(begins_, false);
  }

  // A failed statement must abort the real transaction, and a failed COMMIT must roll it back.
  std::string substitute_request(const Exchange& exchange) override {
    if (exchange.request.starts_with('c')) return postgres_message('f', "failed by the script\0"s);
    const Operation first = exchange.calls.front().operation;
    if (first == Operation::db_commit || first == Operation::db_rollback)
      return own_query("ROLLBACK");
    return own_query((last_request_begins_ ? "BEGIN; " : "") + "SELECT 1/0"s);
  }
  // Any error aborts an open transaction, and the real one has gone on.
  bool can_fail_after(const Exchange& /*exchange*/) const override {
    return !is_in_a_transaction();
  }
  std::string error_reply(const Exchange& exchange, std::string_view reply) override {
    const auto state = std::ranges::find(sql_states, ErrorKind{*exchange.error},
                                         [](auto pair) { return pair.second; });
    const std::string code(state == sql_states.end() ? sql_states.front().first : state->first);
    const std::string_view ready = reply.substr(reply.size() - std::min(reply.size(), ready_size));
    if (!exchange.was_handled) note_status(reply);
    return postgres_message('E', "SERROR\0VERROR\0C"s + code + "\0Mfailed by the script\0\0"s) +
           std::string(ready);
  }

  void on_reply_from_server(Exchange& exchange, std::string_view reply) override {
    if (asks_for_the_data_of_a_copy(reply)) return wait_for_the_end_of_the_copy(exchange);
    if (!exchange.calls_of_jobs.empty()) claim_statements_of_jobs(exchange, reply);
    note_status(reply);
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    if (exchange.calls.empty()) return;
    auto [tags, error] = read_results(reply);
    // The results of flushed statements have already gone to the client.
    if (!error && tags.size() < exchange.parts)
      tags.insert(tags.begin(), exchange.parts - tags.size(), "");
    for (const Call& call : exchange.calls) {
      if (call.part >= tags.size()) return report(call, true, error.value_or(""));
      report(call, false, result_text(call, tags[call.part]));
    }
    // A deferred constraint fails only when the implicit transaction commits.
    if (error) report(exchange.calls.back(), true, *error);
  }

  void on_close() override {
    if (wants_tls_) {
      observer.hints.insert(
          "The service asked PostgreSQL for TLS, which needs a private network, and then closed "
          "the connection. Set its sslmode to disable.");
    }
    SqlProtocol::on_close();
  }

 private:
  struct Portal {
    std::string sql;
    Parameters parameters;
  };

  // A StartupMessage has its size, its version, and then names and values up to an empty name.
  std::string admitted(std::string_view startup) const {
    std::map<std::string, std::string> parameters;
    Reader in(startup.substr(8));
    for (std::string_view name = in.c_string(); !name.empty(); name = in.c_string())
      parameters[std::string(name)] = in.c_string();
    const Login login = observer.admit({parameters["user"], parameters["database"]});
    parameters["database"] = login.database;
    std::string body(startup.substr(4, 4));
    for (const auto& [name, value] : parameters)
      body.append(name).append(1, '\0').append(value).append(1, '\0');
    return bytes_of(static_cast<std::int32_t>(body.size() + 5)) + body + '\0';
  }

  void read_message(PostgresMessage message) {
    Reader in(message.body);
    if (message.type == 'Q') {
      run({std::string(in.c_string())});
    } else if (message.type == 'F') {
      run({"SELECT fastpath_function_call()"});
    } else if (message.type == 'P') {
      PreparedStatement& statement = prepared_[std::string(in.c_string())];
      statement = {std::string(in.c_string())};
      for (int count = in.number<std::uint16_t>(); count > 0; --count)
        statement.types.push_back(in.number<std::uint32_t>());
    } else if (message.type == 'B') {
      const std::string name(in.c_string());
      const PreparedStatement& statement = prepared_[std::string(in.c_string())];
      portals_[name] = {statement.sql, read_parameters(in, statement.types)};
    } else if (message.type == 'E') {
      // A further Execute of the same portal only reads more rows, so it is not a call.
      const auto portal = portals_.extract(std::string(in.c_string()));
      if (portal) run(portal.mapped());
      parts_ += portal ? 0 : 1;
    }
  }

  void run(const Portal& portal) {
    for (const SqlStatement& statement : statements_in(portal.sql)) {
      begins_ = begins_ || statement.kind() == SqlStatement::Kind::begin;
      std::optional<Call> call = call_for(statement, portal.parameters);
      const std::size_t part = parts_++;
      if (!call) continue;
      call->part = part;
      calls_.push_back(std::move(*call));
    }
  }

  // A COPY has run only once its data has ended, so its calls move to that request.
  void wait_for_the_end_of_the_copy(Exchange& exchange) {
    is_copying_ = exchange.request.starts_with('Q');
    calls_ = std::exchange(exchange.calls, {});
    std::ranges::move(std::exchange(exchange.calls_of_jobs, {}), std::back_inserter(calls_));
    for (Call& call : calls_) call.is_a_second_try = true;
    parts_ = exchange.parts;
  }

  // The results of flushed statements have already gone to the client, and may have had rows.
  void claim_statements_of_jobs(Exchange& exchange, std::string_view reply) {
    const StatementResults results = read_results(reply);
    const std::vector<Clues> rows = read_rows(reply);
    const std::size_t flushed =
        results.error ? 0 : exchange.parts - std::min(exchange.parts, rows.size());
    claim_calls_of_jobs(exchange, [&](const Call& call) -> std::optional<Clues> {
      if (call.part < flushed) return Clues();
      const std::size_t own = call.part - flushed;
      if (own >= rows.size() || results.tags[own].ends_with(" 0")) return std::nullopt;
      return rows[own];
    });
    on_claimed(exchange);
  }

  void note_status(std::string_view reply) {
    if (reply.ends_with(postgres_message('Z', "T")) || reply.ends_with(postgres_message('Z', "E")))
      on_status(/*is_open=*/true);
    if (reply.ends_with(postgres_message('Z', "I"))) on_status(/*is_open=*/false);
  }

  std::map<std::string, PreparedStatement> prepared_;
  std::map<std::string, Portal> portals_;

  // The request that is being read.
  std::vector<Call> calls_;
  std::size_t parts_ = 0;
  bool begins_ = false;

  bool last_request_begins_ = false;
  bool wants_tls_ = false;
  /// A simple query is waiting for the data of its COPY.
  bool is_copying_ = false;
};

}  // namespace

std::unique_ptr<Protocol> postgres_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<PostgresProtocol>(observer, host);
}

}  // namespace idemsim::live

// What a service's MySQL or MariaDB traffic means for the orders. One request is one packet.
#include <algorithm>
#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "live/wire/mysql_login.hpp"
#include "live/wire/mysql_messages.hpp"

namespace idemsim::live {
namespace {

constexpr std::uint16_t mysql_deadlock = 1213;

MysqlCommand command_of(std::string_view request) {
  return MysqlCommand{Reader(request.substr(mysql_header_size)).number<std::uint8_t>()};
}

// The code, the SQLSTATE and the message, from MySQL's Server Error Message Reference. Only a
// SELECT has a time limit in the server, and a driver kills any other statement at its own.
std::pair<std::uint16_t, std::string> mysql_error(ErrorKind error, Operation operation,
                                                  bool was_handled) {
  if (error == ErrorKind::read_only)
    return {1290,
            "#HY000The MySQL server is running with the --read-only option so it cannot execute "
            "this statement"};
  if (error == ErrorKind::lock_timeout)
    return {1205, "#HY000Lock wait timeout exceeded; try restarting transaction"};
  if (error == ErrorKind::deadlock)
    return {mysql_deadlock,
            "#40001Deadlock found when trying to get lock; try restarting transaction"};
  if (error == ErrorKind::statement_timeout && operation == Operation::db_select)
    return {3024,
            "#HY000Query execution was interrupted, maximum statement execution time exceeded"};
  if (error == ErrorKind::statement_timeout) return {1317, "#70100Query execution was interrupted"};
  if (operation == Operation::db_commit || (was_handled && is_a_write(operation)))
    return {1180, "#HY000Got error 5 during COMMIT"};
  return {1030, "#HY000Got error 5 from storage engine"};
}

// A driver that fills in the parameters itself writes a binary UUID as a string with escapes.
std::string without_mysql_escapes(std::string_view literal) {
  constexpr std::string_view letters = "0bnrtZ";
  constexpr std::string_view bytes("\0\b\n\r\t\x1a", letters.size());
  std::string plain;
  for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
    const bool is_escaped = literal[at] == '\\';
    if (is_escaped || literal[at] == literal.front()) ++at;
    const std::size_t special = is_escaped ? letters.find(literal[at]) : letters.npos;
    plain += special == letters.npos ? literal[at] : bytes[special];
  }
  return plain;
}

// These commit a transaction that is open, as a COMMIT does.
bool commits_implicitly(const SqlStatement& statement) {
  if (statement.kind() == SqlStatement::Kind::begin) return true;
  const std::string text = boost::erase_all_copy(boost::to_lower_copy(statement.text({})), " ");
  return statement.kind() == SqlStatement::Kind::setting &&
         std::ranges::any_of(std::array{"autocommit=1", "autocommit=on", "autocommit=true"},
                             [&text](const char* part) { return boost::contains(text, part); });
}

class MysqlProtocol final : public SqlProtocol {
 public:
  MysqlProtocol(TrafficObserver& seen, sim::HostId caller)
      : SqlProtocol(seen, caller, SqlDialect::mysql) {}

  std::size_t request_size(std::string_view bytes) override { return mysql_packet_size(bytes); }

  std::size_t reply_size(std::string_view bytes, const Exchange* awaited) override {
    if (awaited == nullptr || !login_.is_over()) return mysql_packet_size(bytes);
    return read_mysql_reply(awaited->error ? MysqlCommand::query : command_of(awaited->request),
                            bytes)
        .size;
  }

  std::optional<std::string> agreement_to_tls(std::string_view request) override {
    if (!login_.takes_as_a_request_for_tls(request)) return std::nullopt;
    return "";
  }

  void parse_request(Exchange& exchange) override {
    using enum MysqlCommand;
    if (!login_.is_over() || command_of(exchange.request) == change_user) {
      exchange.request = login_.is_over() ? login_.change_user(exchange.request)
                                          : login_.from_client(exchange.request);
      observer.admit({.database = login_.database()});
      return;
    }
    const MysqlCommand command = command_of(exchange.request);
    Reader in(std::string_view(exchange.request).substr(mysql_header_size + 1));
    exchange.has_reply = command != quit && command != close && command != send_long_data;
    if (command == query) {
      run(in.take(in.left()), {}, exchange);
    } else if (command == execute) {
      MysqlStatement& statement = prepared_[in.little_endian<std::uint32_t>()];
      run(statement.sql, read_mysql_parameters(in, statement), exchange);
    } else if (command == prepare) {
      // MariaDB lets a client execute this id for the statement that it has just asked to prepare.
      MysqlStatement& latest = prepared_[UINT32_MAX] = {std::string(in.take(in.left()))};
      for (const SqlStatement& statement : statements_in(latest.sql, SqlDialect::mysql))
        latest.parameters += statement.literals(SqlToken::Kind::parameter).size();
    } else if (command == send_long_data) {
      MysqlStatement& statement = prepared_[in.little_endian<std::uint32_t>()];
      std::string& value = statement.long_data[in.little_endian<std::uint16_t>()];
      value += in.take(in.left());
    } else if (command == close) {
      prepared_.erase(in.little_endian<std::uint32_t>());
    } else if (command == init_db) {
      observer.admit({.database = std::string(in.take(in.left()))});
    } else if (command == ping) {
      observer.exempt(Service::database, "COM_PING", Exemption::health_check);
    }
  }

  // InnoDB rolls the whole transaction back after a deadlock. After any other error the transaction
  // goes on without that statement, which in PostgreSQL it would not.
  std::string substitute_request(const Exchange& exchange) override {
    const bool rolls_back = ErrorKind{*exchange.error} == ErrorKind::deadlock ||
                            exchange.has(Operation::db_commit) ||
                            exchange.has(Operation::db_rollback);
    return mysql_packet(0, static_cast<char>(MysqlCommand::query) + std::string("/* idemsim */ ") +
                               (rolls_back ? "ROLLBACK" : "DO 0"));
  }

  // Inside a transaction, an error would mean that the statement has been undone.
  bool can_fail_after(const Exchange& exchange) const override {
    return !is_in_a_transaction() || exchange.has(Operation::db_select);
  }

  std::string error_reply(const Exchange& exchange, std::string_view reply) override {
    if (!exchange.was_handled) note_status(read_mysql_reply(MysqlCommand::query, reply));
    const auto [code, text] = mysql_error(ErrorKind{*exchange.error},
                                          exchange.calls.front().operation, exchange.was_handled);
    return mysql_packet(1, '\xff' + little_endian_bytes_of(code) + text);
  }

  void adapt_reply(const Exchange& /*exchange*/, std::string& reply) override {
    if (!login_.is_over()) reply = login_.from_server(reply, can_serve_tls);
  }

  void on_reply_from_server(Exchange& exchange, std::string_view bytes) override {
    // A command has the number 0, and the packets of the login follow the greeting.
    if (exchange.request[3] != 0) return;
    const MysqlCommand command = command_of(exchange.request);
    const MysqlReply reply = read_mysql_reply(command, bytes);
    if (command == MysqlCommand::prepare && reply.error.empty()) {
      Reader in(bytes.substr(mysql_header_size + 1));
      MysqlStatement& statement = prepared_[in.little_endian<std::uint32_t>()];
      in.take(2);  // The number of columns.
      statement = {exchange.request.substr(mysql_header_size + 1),
                   in.little_endian<std::uint16_t>()};
    }
    if (!exchange.calls_of_jobs.empty()) {
      claim_calls_of_jobs(exchange, [&reply](const Call& call) -> std::optional<Clues> {
        if (call.part >= reply.results.size()) return std::nullopt;
        // A procedure does not say how many rows it has changed.
        if (reply.results[call.part].rows == 0 && !boost::istarts_with(call.text, "call "))
          return std::nullopt;
        return reply.results[call.part].values;
      });
      on_claimed(exchange);
    }
    // The next transaction may have begun at once, as with COMMIT AND CHAIN.
    if (exchange.has(Operation::db_commit) && reply.error.empty()) on_status(/*is_open=*/false);
    note_status(reply);
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view bytes) override {
    if (exchange.calls.empty()) return;
    const MysqlReply reply = read_mysql_reply(command_of(exchange.request), bytes);
    for (const Call& call : exchange.calls) {
      if (call.part >= reply.results.size()) return report(call, true, reply.error);
      const bool ends =
          call.operation == Operation::db_commit || call.operation == Operation::db_rollback;
      report(call, false, ends ? "ok" : counted(reply.results[call.part].rows, "row"));
    }
  }

 private:
  void run(std::string_view sql, const Parameters& parameters, Exchange& exchange) {
    exchange.parts = 0;
    for (const SqlStatement& statement : statements_in(sql, SqlDialect::mysql)) {
      const std::size_t part = exchange.parts++;
      const std::string shape = statement.shape();
      if (boost::istarts_with(shape, "use"))
        observer.admit(
            {.database = boost::trim_copy_if(statement.text({}).substr(3), [](char letter) {
               return letter == '`' || letter == ' ';
             })});
      Parameters all = parameters;
      for (const std::string& literal : statement.literals(SqlToken::Kind::string))
        all.clues.texts.push_back(without_mysql_escapes(literal));
      std::optional<Call> call =
          has_uncommitted_writes() && commits_implicitly(statement)
              ? end_of_transaction(Operation::db_commit, statement.text({}), shape)
              : call_for(statement, all);
      if (!call) continue;
      call->part = part;
      exchange.add(std::move(*call));
    }
  }

  void note_status(const MysqlReply& reply) {
    if (reply.error_code == mysql_deadlock) return on_status(/*is_open=*/false);
    on_status(reply.is_in_a_transaction.value_or(is_in_a_transaction()));
  }

  MysqlLogin login_;
  std::map<std::uint32_t, MysqlStatement> prepared_;
};

}  // namespace

std::unique_ptr<Protocol> mysql_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<MysqlProtocol>(observer, host);
}

}  // namespace idemsim::live

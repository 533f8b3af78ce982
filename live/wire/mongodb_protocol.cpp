// What a service's MongoDB traffic means for the orders. One request is one command.
#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "live/wire/mongodb_messages.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

bool is_among(std::string_view command, std::initializer_list<std::string_view> commands) {
  return std::ranges::count(commands, command) > 0;
}

std::optional<Exemption> exemption_of_mongodb_command(std::string_view command) {
  if (is_among(command, {"hello", "isMaster", "ismaster", "ping"})) return Exemption::health_check;
  if (is_among(command, {"buildInfo", "buildinfo", "endSessions", "killCursors", "saslStart",
                         "saslContinue"}))
    return Exemption::connection_set_up;
  return std::nullopt;
}

bool is_in_a_mongodb_transaction(const Bson& request) { return request.has("autocommit"); }

// What the service's own code has put into the command.
Bson arguments_of(const MongodbMessage& request) {
  return request.whole().without({request.command(), "$db", "$clusterTime", "$readPreference",
                                  "lsid", "txnNumber", "autocommit", "startTransaction",
                                  "readConcern", "writeConcern", "ordered", "limit", "singleBatch",
                                  "maxTimeMS"});
}

// How many documents the command has returned or changed.
std::int64_t documents_in(const Bson& reply) {
  for (const char* path : {"cursor.firstBatch", "cursor.nextBatch", "values"}) {
    if (reply.has(path)) return bson_count_keys(reply.document_at(path).get());
  }
  return reply.number_at("n") + reply.number_at("lastErrorObject.n");
}

// Empty if the command has worked.
std::string error_in(const Bson& reply) {
  for (const std::string prefix : {"", "writeErrors.0.", "writeConcernError."}) {
    if (const std::int64_t code = reply.number_at((prefix + "code").c_str()); code != 0)
      return excerpt_of(
          fmt::format("ERROR {}, {}", code, reply.text_at((prefix + "errmsg").c_str())), 160);
  }
  return "";
}

// The labels tell a driver what it may retry, as in MongoDB's specifications of retryable writes
// and of transactions. Outside a transaction, the server itself retries a write conflict.
std::string mongodb_error(ErrorKind error, const MongodbMessage& request) {
  const bool ends = is_among(request.command(), {"commitTransaction", "abortTransaction"});
  const bool is_in_a_transaction = is_in_a_mongodb_transaction(request.body) && !ends;
  std::pair code{91, "ShutdownInProgress"};
  if (error == ErrorKind::read_only) code = {10107, "NotWritablePrimary"};
  const bool is_retryable = error == ErrorKind::unavailable || error == ErrorKind::read_only;
  if (!is_retryable) code = {24, "LockTimeout"};
  if (error == ErrorKind::deadlock && is_in_a_transaction) code = {112, "WriteConflict"};
  if (error == ErrorKind::statement_timeout) code = {50, "MaxTimeMSExpired"};

  std::string_view label;
  if (is_retryable && request.body.has("txnNumber")) label = R"("RetryableWriteError")";
  if (is_in_a_transaction)
    label = error == ErrorKind::statement_timeout ? "" : R"("TransientTransactionError")";
  return fmt::format(
      R"({{"ok": 0.0, "code": {0}, "codeName": "{1}", "errmsg": "{1}", "errorLabels": [{2}]}})",
      code.first, code.second, label);
}

class MongodbProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override { return mongodb_message_size(bytes); }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    return mongodb_message_size(bytes);
  }

  void parse_request(Exchange& exchange) override {
    MongodbMessage request(exchange.request);
    if (!is_among(request.body.text_at("$db"), {"", "admin", "config", "local", "$external"}) &&
        !request.command().starts_with("sasl")) {
      request.body = request.body.without({"$db"});
      bson_append_utf8(request.body.get(), "$db", -1, mongodb_database, -1);
    }
    exchange.request = request.bytes();
    exchange.has_reply = !request.expects_no_reply;
    const std::string command = request.command();
    if (const std::optional<Exemption> exemption = exemption_of_mongodb_command(command))
      return observer.exempt(Service::database, command, *exemption);
    if (command == "bulkWrite")
      throw InputError(
          "the service uses MongoClient.bulkWrite, which idemsim does not follow. A collection's "
          "own bulkWrite works");
    if (command == "commitTransaction")
      return end_the_transaction(Operation::db_commit, request, exchange);
    if (command == "abortTransaction")
      return end_the_transaction(Operation::db_rollback, request, exchange);
    exchange.add(call_for(request));
  }

  // Any error ends a transaction in the server.
  std::string substitute_request(const Exchange& exchange) override {
    MongodbMessage request(exchange.request);
    const bool aborts = is_in_a_mongodb_transaction(request.body);
    Bson substitute = Bson::from_json(
        fmt::format(R"({{"{}": 1, "$db": "admin"}})", aborts ? "abortTransaction" : "ping"));
    for (const char* key : {"lsid", "txnNumber", "autocommit"}) {
      if (aborts) substitute.add_from(request.body, key);
    }
    request.body = std::move(substitute);
    request.sequences.clear();
    return request.bytes();
  }

  // Inside a transaction, an error would mean that the transaction has been aborted.
  bool can_fail_after(const Exchange& exchange) const override {
    return !is_in_a_mongodb_transaction(MongodbMessage(exchange.request).body) ||
           exchange.has(Operation::db_commit) || exchange.has(Operation::db_rollback);
  }

  // A write that has been applied can still fail to reach the other members in time.
  std::string error_reply(const Exchange& exchange, std::string_view bytes) override {
    const MongodbMessage request(exchange.request);
    MongodbMessage reply(bytes);
    const bool has_a_write_concern =
        exchange.has(Operation::db_commit) || (!is_in_a_mongodb_transaction(request.body) &&
                                               is_a_write(exchange.calls.front().operation));
    if (exchange.was_handled && has_a_write_concern) {
      reply.body.add(R"({"writeConcernError": {"code": 64, "codeName": "WriteConcernFailed",
          "errmsg": "waiting for replication timed out", "errInfo": {"wtimeout": true}}})");
    } else {
      reply.body = Bson::from_json(mongodb_error(ErrorKind{*exchange.error}, request));
    }
    return reply.bytes();
  }

  // A driver connects to the members that `hello` lists. Without the topologyVersion it asks again
  // soon after an error, and does not wait to be told of a change that the real server never had.
  void adapt_reply(const Exchange& /*exchange*/, std::string& bytes) override {
    MongodbMessage reply(bytes);
    if (!reply.body.has("setName")) return;
    reply.body = reply.body.without({"hosts", "primary", "me", "topologyVersion"});
    reply.body.add(fmt::format(R"({{"hosts": ["{0}"], "primary": "{0}", "me": "{0}"}})",
                               fmt::format("127.0.0.1:{}", proxy_port)));
    bytes = reply.bytes();
  }

  void on_sent_without_a_reply(const Exchange& exchange) override {
    for (const Call& call : exchange.calls) report(call, false, "no reply, with w=0");
  }

  void on_reply_from_server(Exchange& exchange, std::string_view bytes) override {
    const MongodbMessage request(exchange.request);
    const Bson reply = MongodbMessage(bytes).body.without(
        {"$clusterTime", "operationTime", "opTime", "electionId"});
    if (request.command().starts_with("sasl") && !error_in(reply).empty()) {
      observer.hints.insert(
          "The service logs in to MongoDB, whose server must prove that it knows the password. "
          "Give it "
          "{database_url}, or add a createUser command to setup.sql.");
    }
    claim_calls_of_jobs(exchange, [&reply](const Call& /*call*/) -> std::optional<Clues> {
      if (documents_in(reply) == 0) return std::nullopt;
      Clues clues;
      add_clues_in(reply, clues);
      return clues;
    });
    if (exchange.calls.empty()) return;
    const bool is_in_a_transaction = is_in_a_mongodb_transaction(request.body);
    if (is_in_a_transaction) transaction_of(request).order = exchange.calls.front().orders.front();
    if (!is_in_a_transaction || exchange.has(Operation::db_commit))
      observer.on_transaction_end(host);
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view bytes) override {
    const MongodbMessage reply(bytes);
    const std::string error = error_in(reply.body);
    const bool ends = exchange.has(Operation::db_commit) || exchange.has(Operation::db_rollback);
    const std::string result = ends ? "ok" : counted(documents_in(reply.body), "document");
    for (const Call& call : exchange.calls)
      report(call, !error.empty(), error.empty() ? result : error);
  }

 private:
  // A transaction belongs to its session, and may use several connections.
  TrafficObserver::Transaction& transaction_of(const MongodbMessage& request) const {
    return observer.transactions[request.body.document_at("lsid").bytes()];
  }

  Call call_for(const MongodbMessage& request) const {
    const std::string command = request.command();
    const std::string collection =
        request.body.text_at(command == "getMore" ? "collection" : command.c_str());
    const Bson arguments = arguments_of(request);
    const std::string shape = excerpt_of(
        fmt::format("{} {} {{{}}}", command, collection, shape_of_document(arguments)), 1'000);
    std::string text = fmt::format("{} {} {}", command, collection, arguments.json());
    for (const auto& [wide, narrow] :
         {std::pair("{ ", "{"), {" }", "}"}, {"[ ", "["}, {" ]", "]"}, {"\" : ", "\": "}})
      boost::replace_all(text, wide, narrow);

    const Operation operation = operation_of(command, collection);
    Clues clues;
    add_clues_in(arguments, clues);
    const auto logged_call = [&] {
      Call call = observer.call_for(host, operation, clues, excerpt_of(text, 200), shape);
      call.details.target = collection;
      return call;
    };
    if (!is_in_a_mongodb_transaction(request.body)) return logged_call();
    TrafficObserver::Transaction& transaction = transaction_of(request);
    if (request.body.has("startTransaction")) transaction = {};
    if (operation != Operation::db_select) transaction.last_write = shape;
    clues.transaction = transaction.order;
    Call call = logged_call();
    if (!call.orders.empty()) transaction.order = call.orders.front();
    return call;
  }

  void end_the_transaction(Operation ending, const MongodbMessage& request,
                           Exchange& exchange) const {
    const std::string command = request.command();
    if (auto call = observer.end_of(transaction_of(request), ending, command, command))
      exchange.add(std::move(*call));
  }

  Operation operation_of(std::string_view command, const std::string& collection) const {
    if (is_among(command, {"find", "getMore", "aggregate", "count", "distinct"}))
      return Operation::db_select;
    if (command != "insert") return Operation::db_update;
    const harness::Value* of_charges = observer.service.charge().source.find("collection");
    return of_charges != nullptr && of_charges->text == collection ? Operation::charge
                                                                   : Operation::db_insert;
  }
};

}  // namespace

std::unique_ptr<Protocol> mongodb_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<MongodbProtocol>(observer, host);
}

}  // namespace idemsim::live

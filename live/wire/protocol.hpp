// Just enough of a server's wire protocol to split it into messages, to tell which calls a request
// makes, and to answer a request with an error.
#pragma once

#include <memory>
#include <string>

#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

/// One request that is waiting for its reply.
struct Exchange {
  std::string request;
  bool has_reply = true;
  /// Empty for a handshake, a ping and the like. A batch of SQL statements or a Redis transaction
  /// has several.
  std::vector<Call> calls;
  /// The calls of a relay or a job. They move to `calls` if the reply gives them an order.
  std::vector<Call> calls_of_jobs;
  /// How many statements or commands the request runs, including those that are not calls.
  std::size_t parts = 1;
  /// The error that the caller is to get: an ErrorKind, or for Kafka an ErrorCode.
  std::optional<std::uint8_t> error;
  /// The error stands for the server's own answer during a read-only outage.
  bool is_refused_as_a_write = false;
  /// The server has handled the request itself, and not a substitute.
  bool was_handled = false;
  /// Copies of `Activity::pending`.
  std::vector<std::shared_ptr<bool>> pending;

  void add(Call call) {
    if (!call.orders.empty()) return calls.push_back(std::move(call));
    if (call.is_a_jobs) calls_of_jobs.push_back(std::move(call));
  }
  bool has(Operation operation) const {
    return std::ranges::count(calls, operation, &Call::operation) > 0;
  }
};

/// Each connection has its own instance. A message that cannot be parsed throws an InputError.
class Protocol {
 public:
  Protocol(TrafficObserver& seen, sim::HostId caller) : observer(seen), host(caller) {}
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;
  virtual ~Protocol() = default;

  /// The size of the first message in the bytes, or zero if that message is incomplete.
  virtual std::size_t request_size(std::string_view bytes) = 0;
  /// `awaited` is the oldest unanswered request, or null if there is none.
  virtual std::size_t reply_size(std::string_view bytes, const Exchange* awaited) = 0;
  /// Whether the server sent this message of its own accord, so that it answers no request.
  virtual bool is_a_push(std::string_view /*reply*/) const { return false; }
  /// What the client waits for before it sends the rest of this incomplete request, if anything.
  virtual std::string interim_reply(std::string_view /*incomplete*/) { return ""; }
  /// If the request asks to go on with TLS, the bytes that agree to that. The server never sees it.
  virtual std::optional<std::string> agreement_to_tls(std::string_view /*request*/) {
    return std::nullopt;
  }
  /// It may change `exchange.request`, as to log in under other names.
  virtual void parse_request(Exchange& exchange) = 0;

  /// A harmless request to send in place of one that must fail before it reaches the server. The
  /// server then still replies to every request, which keeps the replies in order.
  virtual std::string substitute_request(const Exchange& exchange) = 0;
  /// False if the real server would never report an error for what it has just done. The connection
  /// is then reset in place of that error.
  virtual bool can_fail_after(const Exchange& /*exchange*/) const { return true; }
  /// The error that the client gets in place of `reply`.
  virtual std::string error_reply(const Exchange& exchange, std::string_view reply) = 0;

  /// Called when a request that has calls and gets no reply is passed on to the server.
  virtual void on_sent_without_a_reply(const Exchange& /*exchange*/) {}
  /// Called when the server has handled the request, even if the reply never reaches the client.
  virtual void on_reply_from_server(Exchange& /*exchange*/, std::string_view /*reply*/) {}
  /// Whether the server would roll back the last request if the connection were lost now.
  virtual bool is_in_a_transaction() const { return false; }
  /// Changes what the server has said of itself, so that the client sees only the proxy. Every
  /// message of the server passes here first.
  virtual void adapt_reply(const Exchange& /*exchange*/, std::string& /*reply*/) {}
  virtual void on_reply_to_client(const Exchange& exchange, std::string_view reply) = 0;
  virtual void on_close() {}

  /// Adds a call and its result to the trace.
  void report(const Call& call, bool failed, const std::string& result) const {
    for (const PaymentId order : call.orders) {
      observer.world.trace.emit(
          event::RealCallEnded{host, order, call.operation, failed, call.place},
          call.text + ": " + result);
    }
  }

  /// The proxy sets these before the first message.
  bool can_serve_tls = false;
  std::uint16_t proxy_port = 0;

 protected:
  /// `found_by` gives what one call has found or changed, as `TrafficObserver::claim` takes it.
  template <class FoundBy>
  void claim_calls_of_jobs(Exchange& exchange, FoundBy found_by) const {
    for (Call& call : std::exchange(exchange.calls_of_jobs, {})) {
      if (observer.claim(host, call, found_by(call))) exchange.calls.push_back(std::move(call));
    }
    std::ranges::stable_sort(exchange.calls, {}, &Call::part);
  }
  /// For an HTTP request or a record, which is never a poll, so that no reply is needed to tell.
  void claim_calls_of_jobs(Exchange& exchange) const {
    claim_calls_of_jobs(exchange, [](const Call& /*call*/) { return std::optional(Clues()); });
  }

  TrafficObserver& observer;
  sim::HostId host;
};

std::unique_ptr<Protocol> kafka_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> redis_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> postgres_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> mysql_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> mongodb_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> http_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> smtp_protocol(TrafficObserver& observer, sim::HostId host);

}  // namespace idemsim::live

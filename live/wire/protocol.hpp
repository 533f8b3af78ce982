// Just enough of one protocol to tell its messages apart, name their operations, and fail them.
#pragma once

#include <memory>
#include <string>

#include "live/proxy/traffic_observer.hpp"

namespace idemsim::live {

/// One request, on its way to being answered.
struct Exchange {
  std::string request;
  bool has_reply = true;
  /// Empty for a handshake, a ping and the like.
  std::optional<Operation> operation;
  std::vector<PaymentId> orders;
  /// For the timeline.
  std::string key;
  /// The error that the caller is to get: an ErrorKind, or for Kafka an ErrorCode.
  std::optional<std::uint8_t> error;
  std::shared_ptr<bool> pending;
};

/// One for each connection. What it cannot read is an InputError.
class Protocol {
 public:
  Protocol(TrafficObserver& seen, sim::HostId caller) : observer(seen), host(caller) {}
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;
  virtual ~Protocol() = default;

  /// Of the first message among the bytes, or zero if it is not all there.
  virtual std::size_t request_size(std::string_view bytes) = 0;
  /// `awaited` is null if the server speaks unasked.
  virtual std::size_t reply_size(std::string_view bytes, const Exchange* awaited) = 0;
  virtual void parse_request(Exchange& exchange) = 0;

  /// What the server is sent for a request that is to fail before it. So every request has a reply,
  /// and they stay in order.
  virtual std::string substitute_request(const Exchange& exchange) = 0;
  /// What the caller gets in place of `reply`.
  virtual std::string error_reply(const Exchange& exchange, std::string_view reply) = 0;

  /// The server has served it, whether or not the caller will hear.
  virtual void on_reply_from_server(Exchange& /*exchange*/, std::string_view /*reply*/) {}
  virtual void on_reply_to_client(const Exchange& exchange, std::string_view reply) = 0;
  virtual void on_close() {}

 protected:
  /// These add a handler's call to the trace.
  void report(const Exchange& exchange, event::CallEnded::Found found) const {
    if (exchange.orders.empty()) return;
    observer.world.trace.emit(
        event::CallEnded{host, exchange.orders.front(), *exchange.operation, found}, exchange.key);
  }
  void report(const Exchange& exchange, ErrorKind error) const {
    if (exchange.orders.empty()) return;
    observer.world.trace.emit(
        event::CallFailed{host, exchange.orders.front(), *exchange.operation, error}, exchange.key);
  }

  TrafficObserver& observer;
  sim::HostId host;
};

std::unique_ptr<Protocol> kafka_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> redis_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> postgres_protocol(TrafficObserver& observer, sim::HostId host);
std::unique_ptr<Protocol> gateway_protocol(TrafficObserver& observer, sim::HostId host);

}  // namespace idemsim::live

// A TCP proxy between one consumer and one real server, which injects the script's faults. The
// state of the simulated server decides whether the real one appears down, slow or unreachable.
#pragma once

#include <memory>
#include <vector>

#include "live/proxy/client_stream.hpp"
#include "live/proxy/proxy_context.hpp"
#include "live/servers/registry.hpp"

namespace idemsim::live {

class Proxy {
 public:
  Proxy(boost::asio::io_context& io, ProxyContext& context, TrafficObserver& observer,
        const ServerKind& kind, harness::ConsumerId consumer, std::size_t broker = 0);

  std::uint16_t port() const { return listener_.port.number(); }
  const ServerKind& kind() const { return kind_; }
  bool is_caller_running() const;

  /// Takes a connection, which may have come in on another port, and the bytes that have been read
  /// from it.
  void serve(std::unique_ptr<ClientStream> client, std::string received);
  /// Begins or ends an outage, and closes connections on which a dropped call has timed out.
  void sync_with_world();
  /// Resets the connections on which a call was dropped. Returns whether there was one.
  bool reset_silent_connections();

 private:
  class Connection;

  boost::asio::io_context& io_;
  ProxyContext& context_;
  TrafficObserver& observer_;
  Service service_;
  const ServerKind& kind_;
  harness::ConsumerId consumer_;
  std::size_t broker_;
  sim::Server& model_;
  std::vector<std::weak_ptr<Connection>> connections_;
  bool has_heard_the_client_ = false;
  Listener listener_;
};

}  // namespace idemsim::live

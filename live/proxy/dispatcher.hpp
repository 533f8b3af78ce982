// Takes each connection to an address that the service has from its own configuration, such as
// kafka:29092, and hands it to that instance's proxy for its protocol. Later connections to the
// same address go straight to the proxy, so that an outage refuses them as the real server would.
#pragma once

#include <list>
#include <map>

#include "live/proxy/proxy.hpp"
#include "live/servers/address_book.hpp"

namespace idemsim::live {

class Dispatcher {
 public:
  Dispatcher(boost::asio::io_context& io, ProxyContext& context, AddressBook book,
             TrafficObserver& observer)
      : io_(io), context_(context), book_(std::move(book)), observer_(observer) {}

  /// `name` is the `Confinement::instance`. Of several proxies of one kind, the first is used.
  void add_instance(const std::string& name, std::vector<Proxy*> proxies);

 private:
  struct Instance {
    Instance(Dispatcher& dispatcher, std::string own_name, std::vector<Proxy*> own_proxies);
    /// Null if the instance has none.
    Proxy* proxy_for(const ServerKind* kind) const;

    std::string name;
    std::vector<Proxy*> proxies;
    Listener listener;
  };

  Awaitable<> dispatch(const Instance& instance, Socket socket);
  void write_forwards(const Instance& instance) const;

  boost::asio::io_context& io_;
  ProxyContext& context_;
  AddressBook book_;
  TrafficObserver& observer_;
  std::list<Instance> instances_;
  /// The kind is null if idemsim lacks the protocol.
  std::map<std::string, const ServerKind*> known_addresses_;
};

}  // namespace idemsim::live

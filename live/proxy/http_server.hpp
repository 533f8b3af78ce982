// The HTTP server that the service calls: the gateway model for each HTTP effect, and the stubs.
#pragma once

#include <list>

#include "live/proxy/proxy_context.hpp"
#include "live/proxy/sockets.hpp"
#include "live/wire/http.hpp"

namespace idemsim::live {

class HttpServer {
 public:
  /// The charge goes to the world's own gateway and ledger. `on_effect` is told of the others.
  using OnEffect = std::function<void(const Effect&, PaymentId, sim::HostId)>;
  HttpServer(TrafficObserver& observer, const OnEffect& on_effect);

  Awaitable<> serve(Socket socket, ProxyContext& context, sim::HostId caller);

 private:
  /// A gateway of its own for one effect, so that its keys and counts are apart from the charge's.
  struct OtherGateway {
    OtherGateway(harness::World& world, const Effect& served, const OnEffect& on_effect);

    const Effect& effect;
    /// No card is declined here.
    Workload workload;
    Trace trace;
    Ledger ledger;
    Environment environment;
    gateway::Server server;
  };
  /// Empty until the model has answered.
  using PendingResponse = std::shared_ptr<std::optional<std::string>>;

  PendingResponse respond_to(const HttpRequest& request, sim::HostId caller);
  bool reuses_a_stripe_key(const HttpRequest& request, const Effect& effect);
  std::string success_for(const HttpRequest& request, const Effect& effect, PaymentId order);
  gateway::Server& gateway_for(const Effect& effect);
  gateway::Request request_for(const HttpRequest& request, const HttpMatch& match,
                               sim::HostId caller) const;

  TrafficObserver& observer_;
  harness::World& world_;
  std::list<OtherGateway> others_;
  /// Stripe keeps the keys of all its endpoints together, so each belongs to the effect that first
  /// used it.
  std::map<std::string, const Effect*> stripe_keys_;
  /// For each key of an effect that is like Stripe's, the id of the object that it has made.
  std::map<std::pair<const Effect*, std::string>, std::string> object_ids_;
};

}  // namespace idemsim::live

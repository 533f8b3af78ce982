// The gateway model, served over HTTP to one consumer.
#pragma once

#include "live/proxy/proxy_context.hpp"
#include "live/proxy/sockets.hpp"

namespace idemsim::live {

Awaitable<> serve_gateway(Socket socket, ProxyContext& context, harness::World& world,
                          sim::HostId caller);

}  // namespace idemsim::live

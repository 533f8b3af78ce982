// The mail server that the service calls. It takes any login and any mail, and delivers none.
#pragma once

#include "live/proxy/http_server.hpp"

namespace idemsim::live {

Awaitable<> serve_mail(Socket socket, TrafficObserver& observer, sim::HostId caller,
                       HttpServer::OnEffect on_effect);

}  // namespace idemsim::live

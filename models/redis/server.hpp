#pragma once

#include "models/redis/keyspace.hpp"
#include "models/redis/settings.hpp"

namespace idemsim::redis {

/// The keyspace behind the network.
struct Server {
  Server(Environment& environment, sim::Host& host, const Settings& chosen, bool keeps_history)
      : settings(chosen),
        endpoint(environment.network, host, zone_of(Service::redis), chosen.latency),
        keyspace(keeps_history) {}

  Answer serve(const Command& command) {
    // A replica refuses a write before it looks at the key.
    if (endpoint.read_only() && command.kind != Command::Kind::get) return {ErrorKind::read_only};
    return keyspace.execute(command, endpoint.now());
  }

  const Settings& settings;
  sim::Server endpoint;
  Keyspace keyspace;
};

}  // namespace idemsim::redis

// Decides how the user's commands are kept from production, and refuses to go on if they cannot be.
#pragma once

#include <optional>
#include <set>

#include "live/servers/name_server.hpp"
#include "live/servers/private_network.hpp"
#include "live/servers/workspace.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::live {

/// Create this before any socket, thread or process of the run.
class Isolation {
 public:
  /// Sets `workspace.confinement`. Throws an InputError with the remedy if Linux does not allow
  /// what `service` asks for, and the machine has a network.
  Isolation(const ServiceFile& service, Workspace& workspace);

  /// A sentence on what the commands can still reach. Empty if they can reach nothing.
  const std::string& opening() const { return opening_; }
  /// The hosts, addresses and Unix sockets that the commands have tried in vain to reach.
  std::set<std::string> blocked() const;

 private:
  const Confinement& confinement_;
  std::optional<PrivateNetwork> network_;
  std::optional<NameServer> name_server_;
  std::string opening_;
};

}  // namespace idemsim::live

// The kinds of server that a service can talk to. To add one, write a file that returns its
// ServerKind, and list that function in registry.cpp.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "live/servers/database_server.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {

struct ServerKind {
  std::string_view name;
  /// What "addresses" in a service file calls it.
  std::string_view key;
  /// The faults of this service strike it.
  Service role{};
  /// Splits one connection into calls, and makes up its errors.
  std::unique_ptr<Protocol> (*protocol)(TrafficObserver&, sim::HostId) = nullptr;
  /// The ports on which such servers usually listen.
  std::vector<std::uint16_t> ports;
  /// Whether a client of its protocol may begin with these bytes. Null if the server speaks first.
  bool (*is_spoken_in)(std::string_view first_bytes) = nullptr;
  /// The scenario's timeout for its calls. Null if its client has timeouts of its own.
  Timeout (*timeout_in)(const harness::Scenario&) = nullptr;
  /// A sentence, for a service without a private network.
  std::string_view how_to_turn_tls_off;
  bool can_have_tls = true;
  /// On this port, the client begins TLS before a server that speaks first has done so.
  std::uint16_t tls_port = 0;
  /// The fault `reset` closes a connection in an orderly way, and not with a TCP reset.
  bool is_closed_in_order = false;
  /// If set, its clients speak first, and this is the error for one that stays silent.
  std::string_view if_the_client_is_silent;
  /// For a server that starts only when it is needed. Throws an InputError that says how to install
  /// it.
  std::filesystem::path (*find_program)() = nullptr;
  /// If set, `idemsim live --setup --database` fetches this package of conda-forge.
  std::string_view conda_package;
  /// For a database. It has the tables of the contract that the service file does not replace.
  std::unique_ptr<DatabaseServer> (*make_database)(const Workspace&, const database::Settings&,
                                                   const ServiceFile&) = nullptr;
};

std::span<const ServerKind> server_kinds();

/// All kinds, but for the databases that the service does not use.
std::vector<const ServerKind*> kinds_for(const ServiceFile& service);

/// The first of `kinds_for(service)` in that role.
const ServerKind& server_for(Service role, const ServiceFile& service);

}  // namespace idemsim::live

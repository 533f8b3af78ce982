// The keyspace behind the network, and what survives when the server goes down.
#pragma once

#include "models/redis/keyspace.hpp"

namespace idemsim::redis {

enum class Halt : std::uint8_t { kill, clean, power_loss };

class Server {
 public:
  Server(Environment& environment, sim::Host& host, const Settings& chosen, bool keeps_history);

  Answer serve(const Command& command);
  /// Leaves the keys as the server would find them on its disk. Deadlines are absolute, so TTLs run
  /// on while it is down.
  void halt(Halt how);

  const Settings& settings;
  sim::Server endpoint;
  Keyspace keyspace;

 private:
  void catch_up_on_snapshots();

  Meter& meter_;
  Time last_snapshot_;
  Time last_change_;
  std::uint64_t unsaved_changes_ = 0;
};

}  // namespace idemsim::redis

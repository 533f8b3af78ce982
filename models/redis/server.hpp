// Models a Redis server: it serves commands from a Keyspace, and decides which keys survive a
// restart.
#pragma once

#include "models/redis/keyspace.hpp"

namespace idemsim::redis {

enum class Halt : std::uint8_t { kill, clean, power_loss };

class Server {
 public:
  Server(Environment& environment, sim::Host& host, const Settings& chosen, bool keeps_history);

  Answer serve(const Command& command);
  /// Stops the server, and keeps only the keys that it would load from disk on restart. Expiry
  /// times are absolute, so TTLs continue to run while the server is down.
  void halt(Halt how);

  /// How many commands have changed a key.
  std::uint64_t writes() const { return writes_; }
  /// Counts writes that a skipped retry loop would have made, since they bring on snapshots.
  void note_skipped_writes(std::uint64_t count);

  const Settings& settings;
  sim::Server endpoint;
  Keyspace keyspace;

 private:
  void catch_up_on_snapshots();

  Meter& meter_;
  Time last_snapshot_;
  Time last_change_;
  std::uint64_t unsaved_changes_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace idemsim::redis

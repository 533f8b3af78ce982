// One process's HikariCP pool. A borrower waits for a working connection until its timeout.
#pragma once

#include <optional>
#include <vector>

#include "models/database/server.hpp"
#include "sim/connection.hpp"

namespace idemsim::database {

class Pool {
 public:
  struct Lease {
    sim::ConnectionPtr connection;
    /// Valid while the connection is open.
    Server::Session* session = nullptr;
    Time last_used;
  };

  Pool(sim::Process& process, Server& server) : process_(process), server_(server) {}

  std::optional<Lease> try_borrow();
  /// When a borrower that began to wait at `since` should try again.
  Time next_attempt(Time since) const;
  /// A connection that is no longer open leaves the pool.
  void give_back(Lease lease);

 private:
  bool exhausted() const { return borrowed_ >= server_.settings().pool_size; }
  Lease connect();

  sim::Process& process_;
  Server& server_;
  std::vector<Lease> idle_;
  int borrowed_ = 0;
};

}  // namespace idemsim::database

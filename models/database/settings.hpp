// The settings of the database server, its driver and its connection pool.
#pragma once

#include <string>
#include <vector>

#include "models/common/environment.hpp"

namespace idemsim::database {

/// The defaults are those of PostgreSQL 15, its JDBC driver and HikariCP.
struct Settings {
  sim::Latency latency = sim::Latency::around(std::chrono::milliseconds(2));
  Timeout timeout;
  Timeout lock_timeout;
  Timeout statement_timeout;
  Timeout idle_timeout;
  Duration deadlock_timeout = std::chrono::seconds(1);
  /// The most statements and commits per second. An empty value means that there is no limit.
  std::optional<int> iops;
  /// The age at which a row is purged, in every table but `kept_tables`.
  Timeout retention;
  std::vector<std::string> kept_tables{"outbox"};
  /// How long the server takes to notice a host that vanished without closing its sockets. The
  /// default is Linux's TCP keepalive, 7200s + 9 * 75s.
  Duration keepalive = std::chrono::seconds(7875);
  Duration replica_lag = std::chrono::milliseconds(100);
  int pool_size = 10;
  Duration pool_timeout = std::chrono::seconds(30);
};

}  // namespace idemsim::database

// What idemsim needs of a real database, besides passing the service's traffic on to it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/format/json/value.hpp"
#include "live/servers/real_server.hpp"
#include "live/service/placeholders.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

class DatabaseServer : public RealServer {
 public:
  /// {jdbc_url}, {database_user} and the rest, for a proxy's port.
  virtual Placeholders addresses(std::uint16_t at) const = 0;

  /// Prepares for a login with the names from the service's own configuration. Returns those that
  /// the server is to get in their place.
  virtual Login admit(const Login& login) = 0;

  /// These two run the user's SQL, or for MongoDB its JSON, and name `place` if it fails. They
  /// return false or nothing if a lock is in the way. SQL that has run before does nothing if its
  /// rows are there already.
  virtual bool execute(const std::string& sql, const harness::Place& place) = 0;
  virtual std::optional<std::uint32_t> count(const std::string& query,
                                             const harness::Place& place) = 0;

  /// The number of committed rows of `charges` or `parked`, by payment id. It is nothing while the
  /// table is locked.
  using Counts = std::map<std::string, std::uint32_t>;
  virtual std::optional<Counts> count_rows(const std::string& table) = 0;

  /// Flyway refuses a database with tables that it has not created. So a service with a charge of
  /// its own gets this table only once it has started. Returns false if a lock is in the way.
  virtual bool add_the_table_of_parked_orders() = 0;

  /// For each table or collection that holds one of `ids`, the members of an effect that counts its
  /// rows, in JSON, as in "sql": "SELECT count(*) FROM paid WHERE id = '{order_id}'".
  virtual std::map<std::string, std::string> effects_that_count(const Placeholders& ids) = 0;

  /// From now on the server's log gets the statements of each new connection.
  virtual void log_statements() = 0;

 protected:
  using RealServer::RealServer;
};

}  // namespace idemsim::live

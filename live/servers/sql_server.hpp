// A database that counts with SQL.
#pragma once

#include <vector>

#include "live/servers/database_server.hpp"

namespace idemsim::live {

class SqlServer : public DatabaseServer {
 public:
  std::optional<std::uint32_t> count(const std::string& query, const harness::Place& place) final;
  std::optional<Counts> count_rows(const std::string& table) final;
  std::map<std::string, std::string> effects_that_count(const Placeholders& ids) final;
  bool add_the_table_of_parked_orders() final;

 protected:
  using DatabaseServer::DatabaseServer;
  using Rows = std::vector<std::vector<std::string>>;

  /// The rows of the last statement, or nothing if a lock is in the way.
  virtual std::optional<Rows> rows_of(const std::string& sql, const harness::Place& place) = 0;

  /// SQL that lists the table and the name of each of the service's columns, as a query must write
  /// them.
  virtual std::string query_for_columns() const = 0;

  /// A table of the contract is left out if the service file replaces it, since the service may
  /// have one of that name.
  static std::string tables_of_the_contract(const ServiceFile& service, std::string_view text_type);
};

}  // namespace idemsim::live

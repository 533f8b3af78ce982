// The real PostgreSQL.
#pragma once

#include <set>

#include "harness/format/json/value.hpp"
#include "live/servers/real_server.hpp"

struct pg_conn;
struct pg_result;

namespace idemsim::live {

class Postgres final : public RealServer {
 public:
  /// `tables` is the SQL to run once the server is up.
  Postgres(const Workspace& space, const database::Settings& settings,
           std::string tables = std::string(charge_tables) + parked_table);

  /// The libpq URL for the given port, which is the server's own or a proxy's.
  std::string url(std::uint16_t at) const;
  /// The number of committed rows of `charges` or `parked`, by payment id. count_rows() returns
  /// nothing while the table is locked.
  using Counts = std::map<std::string, std::uint32_t>;
  std::optional<Counts> count_rows(const std::string& table);
  /// These two run the user's SQL, and name `place` if it fails. They return false or nothing if a
  /// lock is in the way. SQL that has run before does nothing if its rows are there already.
  bool execute(const std::string& sql, const harness::Place& place);
  std::optional<std::uint32_t> count(const std::string& query, const harness::Place& place);

  /// The tables of the contract in docs/reference/live.md.
  static constexpr const char* charge_tables =
      "CREATE TABLE charges (payment_id text NOT NULL, order_id text, amount bigint);"
      "CREATE TABLE recipe_keys (id text PRIMARY KEY, status text, since bigint);";
  static constexpr const char* parked_table = "CREATE TABLE parked (payment_id text NOT NULL);";

  static constexpr const char* user = "idemsim";
  /// Random, since other users of the machine can reach the port.
  const std::string password;

 private:
  std::vector<LaunchOptions> launches() override;
  bool answers() override;

  using Rows = std::unique_ptr<pg_result, void (*)(pg_result*)>;
  /// Null if a lock is in the way.
  Rows rows_of(const std::string& sql, const harness::Place& place);

  const database::Settings& settings_;
  std::string tables_;
  std::set<std::string> executed_;
  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
};

}  // namespace idemsim::live

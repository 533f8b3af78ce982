// The real PostgreSQL.
#include <fstream>
#include <random>
#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "base/input_error.hpp"
#include "live/servers/installation.hpp"
#include "live/servers/registry.hpp"
#include "live/servers/sql_server.hpp"
#include "live/wire/sql_state.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string random_password() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}", source(), source(), source());
}

// Debian keeps the server's programs out of PATH.
fs::path postgres_programs_folder() {
  if (const std::string found = find_program("initdb"); !found.empty())
    return fs::canonical(found).parent_path();
  for (int version = 30; version >= 12; --version) {
    fs::path folder = fmt::format("/usr/lib/postgresql/{}/bin", version);
    if (fs::exists(folder / "initdb")) return folder;
  }
  throw_not_installed("PostgreSQL's initdb", "postgresql");
}

class Postgres final : public SqlServer {
 public:
  Postgres(const Workspace& space, const database::Settings& settings, const ServiceFile& service)
      : SqlServer("PostgreSQL", space),
        settings_(settings),
        tables_(tables_of_the_contract(service, "text")) {}

  Placeholders addresses(std::uint16_t at) const override;
  Login admit(const Login& login) override;
  bool execute(const std::string& sql, const harness::Place& place) override;
  void log_statements() override {
    execute("ALTER ROLE ALL SET log_statement = 'all'",
            harness::flag_value("", "PostgreSQL").place);
  }

 private:
  static constexpr const char* user = "idemsim";

  std::vector<LaunchOptions> launches() override;
  bool answers() override;
  std::string query_for_columns() const override {
    return "SELECT attrelid::regclass, quote_ident(attname) FROM pg_attribute JOIN "
           "pg_stat_user_tables ON relid = attrelid "
           "WHERE attnum > 0 AND NOT attisdropped ORDER BY attrelid, attnum";
  }
  std::string url(std::uint16_t at) const;
  std::optional<Rows> rows_of(const std::string& sql, const harness::Place& place) override;

  /// Without a private network, other users of the machine can reach the port. With one, any
  /// password will do.
  const std::string password_ = random_password();
  const database::Settings& settings_;
  std::string tables_;
  std::set<std::string> executed_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, PQfinish};
};

Placeholders Postgres::addresses(std::uint16_t at) const {
  const auto timeout = std::chrono::ceil<std::chrono::seconds>(settings_.timeout.value_or(0s));
  return {{"database_url", url(at)},
          {"jdbc_url",
           fmt::format("jdbc:postgresql://127.0.0.1:{}/postgres?sslmode=disable{}", at,
                       settings_.timeout ? fmt::format("&socketTimeout={}", timeout.count()) : "")},
          {"database_host", "127.0.0.1"},
          {"database_port", std::to_string(at)},
          {"database_name", "postgres"},
          {"database_user", user},
          {"database_password", password_}};
}

// The user is created, since a migration may grant rights to it. A database that the set-up has not
// created stands for the one in which the effects are counted.
Login Postgres::admit(const Login& login) {
  const harness::Place place = harness::flag_value("", "PostgreSQL").place;
  const auto quoted = [this](const auto& escape, const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(
        escape(connection_.get(), name.data(), name.size()), PQfreemem);
    return std::string(text ? text.get() : "NULL");
  };
  const auto exists = [&](std::string_view table_and_column, const std::string& name) {
    return count(fmt::format("SELECT count(*) FROM {} = {}", table_and_column,
                             quoted(PQescapeLiteral, name)),
                 place) != 0U;
  };
  if (!login.user.empty() && !exists("pg_roles WHERE rolname", login.user))
    execute(fmt::format("CREATE ROLE {} SUPERUSER LOGIN", quoted(PQescapeIdentifier, login.user)),
            place);
  return {login.user,
          exists("pg_database WHERE datname", login.database) ? login.database : "postgres"};
}

std::vector<LaunchOptions> Postgres::launches() {
  const fs::path programs = postgres_programs_folder();
  const fs::path folder = own_folder();
  std::ofstream(folder / "password") << password_;
  const std::optional<User> owner = owner_for_a_server(folder);
  const auto limit = [](const char* name, Timeout timeout) {
    return fmt::format("--{}={}", name, timeout.value_or(0s) / 1ms);
  };
  // PostgreSQL is stopped with SIGQUIT, because SIGKILL would leave its shared memory behind, and
  // its backends too, which have their own process groups.
  return {
      {{programs / "initdb", "-D", "data", "-U", user, "--pwfile=password",
        workspace.confinement.has_a_private_network ? "--auth=trust" : "--auth=password",
        "--no-sync", "--no-locale", "--encoding=UTF8"},
       workspace.log("initdb"),
       folder,
       {},
       owner},
      {{programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", std::to_string(port.number()),
        "-k", "", "-F", "--shared_buffers=16MB", "--max_connections=500", "--autovacuum=off",
        limit("lock_timeout", settings_.lock_timeout),
        limit("statement_timeout", settings_.statement_timeout),
        limit("idle_in_transaction_session_timeout", settings_.idle_timeout),
        limit("deadlock_timeout", settings_.deadlock_timeout)},
       workspace.log("postgres"),
       folder,
       {},
       owner,
       SIGQUIT}};
}

std::string Postgres::url(std::uint16_t at) const {
  return fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres?sslmode=disable", user, password_,
                     at);
}

bool Postgres::answers() {
  // hostaddr overrides any inherited PGHOSTADDR. The lock timeout prevents a deadlock: a consumer
  // can release a table lock only through the proxy, which runs on this same thread.
  const std::string own = url(port.number()) + "&hostaddr=127.0.0.1&options=--lock_timeout%3D100";
  connection_.reset(PQconnectdb(own.c_str()));
  if (PQstatus(connection_.get()) != CONNECTION_OK) return false;
  PQsetNoticeProcessor(connection_.get(), [](void* /*data*/, const char* /*notice*/) {}, nullptr);
  return execute(tables_, harness::flag_value("", "PostgreSQL").place);
}

std::optional<Postgres::Rows> Postgres::rows_of(const std::string& sql,
                                                const harness::Place& place) {
  const std::unique_ptr<PGresult, void (*)(PGresult*)> result(
      PQexec(connection_.get(), sql.c_str()), PQclear);
  const ExecStatusType status = PQresultStatus(result.get());
  if (status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK || status == PGRES_EMPTY_QUERY) {
    Rows rows(index(PQntuples(result.get())));
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int column = 0; column < PQnfields(result.get()); ++column)
        rows[index(row)].emplace_back(PQgetvalue(result.get(), row, column));
    }
    return rows;
  }
  const char* state = PQresultErrorField(result.get(), PG_DIAG_SQLSTATE);
  // A setup.each_order that names no order may insert a row that every order shares.
  constexpr std::string_view unique_violation = "23505";
  if (state != nullptr && state == unique_violation && executed_.contains(sql))
    return rows_of("ROLLBACK", place);
  if (state == nullptr || error_of_state(state) != ErrorKind::lock_timeout) {
    std::string cause = boost::trim_copy(std::string(PQerrorMessage(connection_.get())));
    cause = boost::replace_all_copy(cause.substr(0, cause.find("\n ")), "\n", " ");
    if (status == PGRES_COPY_IN) cause = "COPY FROM STDIN is not supported; use INSERT";
    throw InputError(place.describe("the SQL failed: " + cause));
  }
  PQclear(PQexec(connection_.get(), "ROLLBACK"));
  return std::nullopt;
}

// A dump clears search_path, which must not affect the queries that follow.
bool Postgres::execute(const std::string& sql, const harness::Place& place) {
  if (!rows_of(sql, place) || !rows_of("COMMIT; RESET ALL", place)) return false;
  executed_.insert(sql);
  return true;
}

}  // namespace

ServerKind postgres_kind() {
  return {.name = "PostgreSQL",
          .key = "database",
          .role = Service::database,
          .protocol = postgres_protocol,
          .ports = {5432},
          .is_spoken_in =
              [](std::string_view bytes) {
                using namespace std::string_view_literals;
                // After the size comes version 3 of the protocol, or a request for encryption or to
                // cancel.
                return bytes.size() >= 8 &&
                       (bytes.substr(4, 3) == "\x04\xd2\x16" ||
                        (bytes.substr(4, 2) == "\0\3"sv && bytes.find("\0user\0"sv) != bytes.npos));
              },
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.database.timeout; },
          .how_to_turn_tls_off = "Set its sslmode to disable",
          .if_the_client_is_silent =
              "the service connects to the database and waits for a greeting, as a MySQL client "
              R"(does. Give the service file "database": "mysql")",
          .find_program = postgres_programs_folder,
          .make_database = [](const Workspace& space, const database::Settings& settings,
                              const ServiceFile& service) -> std::unique_ptr<DatabaseServer> {
            return std::make_unique<Postgres>(space, settings, service);
          }};
}

}  // namespace idemsim::live

// The real MySQL or MariaDB.
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <mariadb/mysql.h>
#include <unistd.h>

#include "live/servers/installation.hpp"
#include "live/servers/registry.hpp"
#include "live/servers/sql_server.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// On Debian this is a link to MariaDB, which then stands in.
fs::path mysql_program() { return fetched_program("MySQL", "mysqld"); }

fs::path mariadb_program() {
  const std::string found = find_program("mariadbd");
  return found.empty() ? require_program("/usr/sbin/mariadbd", "MariaDB", "mariadb-server-core")
                       : fs::path(found);
}

std::string in_backticks(const std::string& name) {
  return "`" + boost::replace_all_copy(name, "`", "``") + "`";
}

class Mysql final : public SqlServer {
 public:
  Mysql(const Workspace& space, const database::Settings& settings, const ServiceFile& service)
      : SqlServer(service.database, space), settings_(settings), service_(service) {}

  Placeholders addresses(std::uint16_t at) const override;
  Login admit(const Login& login) override;
  bool execute(const std::string& sql, const harness::Place& place) override;
  void log_statements() override {
    execute("SET GLOBAL general_log = 1; SET sql_log_off = 1", own_place());
  }

 private:
  static constexpr const char* first_database = "idemsim";

  std::vector<LaunchOptions> launches() override;
  bool answers() override;
  std::optional<Rows> rows_of(const std::string& sql, const harness::Place& place) override;
  std::string query_for_columns() const override {
    return "SELECT CONCAT('`', table_name, '`'), CONCAT('`', column_name, '`') FROM "
           "information_schema.columns "
           "WHERE table_schema = DATABASE() AND data_type NOT LIKE '%blob' AND data_type NOT IN "
           "('binary', 'varbinary', 'bit') "
           "ORDER BY table_name, ordinal_position";
  }
  harness::Place own_place() const { return harness::flag_value("", service_.database).place; }

  const database::Settings& settings_;
  const ServiceFile& service_;
  /// The effects are counted in this one.
  std::string database_ = first_database;
  std::set<std::string> admitted_;
  std::set<std::string> executed_;
  std::unique_ptr<MYSQL, void (*)(MYSQL*)> connection_{nullptr, mysql_close};
};

// A proxy takes any password.
Placeholders Mysql::addresses(std::uint16_t at) const {
  const std::string password = "idemsim";
  const std::string place = fmt::format("127.0.0.1:{}/{}", at, database_);
  return {
      {"database_url", fmt::format("mysql://root:{}@{}", password, place)},
      {"jdbc_url",
       fmt::format(
           "jdbc:{}://{}?tcpKeepAlive=true{}", boost::to_lower_copy(service_.database), place,
           settings_.timeout ? fmt::format("&socketTimeout={}", *settings_.timeout / 1ms) : "")},
      {"database_host", "127.0.0.1"},
      {"database_port", std::to_string(at)},
      {"database_name", database_},
      {"database_user", "root"},
      {"database_password", password}};
}

// SQL and drivers name the database all over, so it cannot be replaced in the login. It is created.
// The first one that the service uses also takes over the tables, unless the set-up has chosen its
// own.
Login Mysql::admit(const Login& login) {
  static const std::set<std::string> of_the_server{"", "information_schema", "mysql",
                                                   "performance_schema", "sys"};
  if (of_the_server.contains(login.database) || !admitted_.insert(login.database).second)
    return login;
  const std::string name = in_backticks(login.database);
  std::string sql = "CREATE DATABASE IF NOT EXISTS " + name;
  if (admitted_.size() == 1 && login.database != database_) {
    const Rows tables =
        database_ == first_database ? rows_of("SHOW TABLES", own_place()).value_or(Rows()) : Rows();
    for (const std::vector<std::string>& table : tables)
      sql += fmt::format("; RENAME TABLE {0} TO {1}.{0}", in_backticks(table.front()), name);
    sql += "; USE " + name;
  }
  execute(sql, harness::flag_value(
                   "", fmt::format("the service uses the database {0}. If it has views or "
                                   "triggers, begin setup.sql with CREATE DATABASE {0}; USE {0};",
                                   name))
                   .place);
  return login;
}

std::vector<LaunchOptions> Mysql::launches() {
  const fs::path program = service_.database == "MySQL" ? mysql_program() : mariadb_program();
  const bool is_mariadb = fs::canonical(program).filename() == "mariadbd";
  const fs::path folder = own_folder();
  std::vector<std::string> common{"--no-defaults", "--datadir=" + (folder / "data").string(),
                                  "--innodb-flush-log-at-trx-commit=0", "--innodb-doublewrite=0"};
  // The user nobody could not read a server that root has fetched.
  if (geteuid() == 0) common.emplace_back("--user=root");
  LaunchOptions prepare{{program}, workspace.log("mysql-initialize"), folder};
  if (is_mariadb)
    prepare.command = {require_program("mariadb-install-db", "MariaDB", "mariadb-server-core")};
  LaunchOptions server{{program}, workspace.log("mysql"), folder};
  for (LaunchOptions* launch : {&prepare, &server})
    launch->command.insert(launch->command.end(), common.begin(), common.end());
  prepare.command.emplace_back(is_mariadb ? "--auth-root-authentication-method=normal"
                                          : "--initialize-insecure");
  // Its script cannot take a path with a space in it.
  if (is_mariadb) prepare.command[2] = "--datadir=./data";

  server.command.insert(
      server.command.end(),
      {"--bind-address=127.0.0.1", fmt::format("--port={}", port.number()), "--socket=mysql.sock",
       "--max-connections=500", "--skip-log-bin", "--performance-schema=0",
       "--character-set-server=utf8mb4", "--secure-file-priv=" + folder.string(),
       "--loose-mysqlx=0", "--general-log-file=" + workspace.log("mysql-statements").string()});
  if (settings_.lock_timeout)
    server.command.push_back(
        fmt::format("--innodb-lock-wait-timeout={}",
                    std::chrono::ceil<std::chrono::seconds>(*settings_.lock_timeout).count()));
  return {prepare, server};
}

// The lock timeouts prevent a deadlock: a consumer can release a lock only through the proxy, which
// runs on this same thread. The connection must also outlast a leap of the clock.
bool Mysql::answers() {
  database_ = first_database;
  admitted_.clear();
  connection_.reset(mysql_init(nullptr));
  mysql_options(connection_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  return mysql_real_connect(connection_.get(), "127.0.0.1", "root", "", nullptr, port.number(),
                            nullptr, CLIENT_MULTI_STATEMENTS) != nullptr &&
         execute(fmt::format("SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1, "
                             "wait_timeout = 31536000; CREATE "
                             "DATABASE {0}; USE {0}; {1}",
                             database_, tables_of_the_contract(service_, "varchar(255)")),
                 own_place());
}

std::optional<Mysql::Rows> Mysql::rows_of(const std::string& sql, const harness::Place& place) {
  MYSQL* connection = connection_.get();
  Rows rows;
  for (int failed = mysql_real_query(connection, sql.data(), sql.size()); failed == 0;
       failed = mysql_next_result(connection)) {
    const std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)> result(mysql_store_result(connection),
                                                                  mysql_free_result);
    if (!result) continue;
    rows.clear();
    while (const char* const* values = mysql_fetch_row(result.get())) {
      std::vector<std::string>& row = rows.emplace_back();
      for (const char* value : std::span(values, mysql_num_fields(result.get())))
        row.emplace_back(value == nullptr ? "" : value);
    }
  }
  enum : std::uint16_t {
    duplicate_key = 1062,
    empty_query = 1065,
    lock_timeout = 1205,
    deadlock = 1213
  };
  const unsigned error = mysql_errno(connection);
  if (error == 0 || error == empty_query) return rows;
  const std::string cause = mysql_error(connection);
  mysql_rollback(connection);
  if (error == lock_timeout || error == deadlock) return std::nullopt;
  // A setup.each_order that names no order may insert a row that every order shares.
  if (error == duplicate_key && executed_.contains(sql)) return rows;
  throw InputError(place.describe("the SQL failed: " + cause));
}

// A dump may choose another database. It may also turn autocommit off, and every later count would
// then read one old snapshot.
bool Mysql::execute(const std::string& sql, const harness::Place& place) {
  if (!rows_of("START TRANSACTION", place) || !rows_of(sql, place)) return false;
  const std::optional<Rows> chosen =
      rows_of("COMMIT; SET autocommit = 1; SELECT DATABASE()", place);
  if (!chosen) return false;
  database_ = chosen->front().front();
  executed_.insert(sql);
  return true;
}

}  // namespace

ServerKind mysql_kind() {
  return {.name = "MySQL",
          .key = "database",
          .role = Service::database,
          .protocol = mysql_protocol,
          .ports = {3306, 3307, 13306, 33306},
          .timeout_in = [](const harness::Scenario& scenario) { return scenario.database.timeout; },
          .how_to_turn_tls_off = "Set its sslMode to DISABLED",
          .find_program = mysql_program,
          .conda_package = "mysql-server=8.4",
          .make_database = [](const Workspace& space, const database::Settings& settings,
                              const ServiceFile& service) -> std::unique_ptr<DatabaseServer> {
            return std::make_unique<Mysql>(space, settings, service);
          }};
}

ServerKind mariadb_kind() {
  ServerKind kind = mysql_kind();
  kind.name = "MariaDB";
  kind.find_program = mariadb_program;
  kind.conda_package = "";
  return kind;
}

}  // namespace idemsim::live

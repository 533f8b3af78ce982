#include "live/servers/servers.hpp"

#include <fstream>
#include <random>

#include <fmt/format.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "harness/spec/names.hpp"
#include "live/servers/installation.hpp"
#include "live/wire/sql_state.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr const char* tables = R"(
  CREATE TABLE charges (payment_id text NOT NULL, order_id text, amount bigint);
  CREATE TABLE parked (payment_id text NOT NULL);
  CREATE TABLE recipe_keys (id text PRIMARY KEY, status text, since bigint))";

using Rows = std::unique_ptr<PGresult, decltype(&PQclear)>;

std::string random_password() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}", source(), source(), source());
}

}  // namespace

bool RealServer::ready() {
  if (!child_) pending_launches_ = launches();
  if (child_ && child_->running()) {
    ready_ = ready_ || (pending_launches_.empty() && answers());
    return ready_;
  }
  if (child_ && (pending_launches_.empty() || !child_->succeeded()))
    child_->fail_with_log(name_ + (ready_ ? " has stopped" : " did not start"));
  child_ = std::make_unique<ChildProcess>(pending_launches_.front());
  pending_launches_.erase(pending_launches_.begin());
  return false;
}

Broker::Broker(const Workspace& space, const kafka::Settings& settings,
               std::vector<std::uint16_t> proxies)
    : RealServer("Kafka", space),
      settings_(settings),
      proxies_(std::move(proxies)),
      class_path_(kafka_jars_folder() / "*"),
      listeners_(proxies_.size()) {}

// The broker runs for about a minute, so these JVM options favour a fast start.
LaunchOptions Broker::java(const std::string& log,
                           const std::vector<std::string>& arguments) const {
  LaunchOptions launch{{java_program(), "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true", "-cp", class_path_},
                       workspace.log(log)};
  launch.command.insert(launch.command.end(), arguments.begin(), arguments.end());
  return launch;
}

std::vector<LaunchOptions> Broker::launches() {
  const fs::path folder = workspace.folder("kafka");
  std::string advertised = fmt::format("OWN://127.0.0.1:{}", port.number());
  std::string listeners =
      fmt::format("{},CONTROLLER://127.0.0.1:{}", advertised, controller_.number());
  std::string protocols = "OWN:PLAINTEXT,CONTROLLER:PLAINTEXT";
  for (std::size_t place = 0; place < proxies_.size(); ++place) {
    listeners += fmt::format(",C{}://127.0.0.1:{}", place, listeners_[place].number());
    advertised += fmt::format(",C{}://127.0.0.1:{}", place, proxies_[place]);
    protocols += fmt::format(",C{}:PLAINTEXT", place);
  }
  const kafka::BrokerSettings& broker = settings_.broker;
  const std::string file = folder / "server.properties";
  // log.dirs is relative, because an absolute path might hold a comma or need escaping.
  std::ofstream(file) << fmt::format(
      R"(process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{0}
listeners={1}
advertised.listeners={2}
listener.security.protocol.map={3}
controller.listener.names=CONTROLLER
inter.broker.listener.name=OWN
log.dirs=log
log.cleaner.enable=false
num.network.threads=1
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms={4}
group.min.session.timeout.ms={5}
group.max.session.timeout.ms={6}
group.consumer.session.timeout.ms={7}
group.consumer.min.session.timeout.ms={7}
group.consumer.max.session.timeout.ms={7}
group.consumer.heartbeat.interval.ms={8}
group.consumer.min.heartbeat.interval.ms={8}
group.consumer.max.heartbeat.interval.ms={8}
)",
      controller_.number(), listeners, advertised, protocols, broker.initial_rebalance_delay / 1ms,
      broker.min_session_timeout / 1ms, broker.max_session_timeout / 1ms,
      broker.consumer_session_timeout / 1ms, broker.consumer_heartbeat_interval / 1ms);
  std::vector all{java("kafka-format", {"kafka.tools.StorageTool", "format", "-t",
                                        "aWRlbXNpbS1saXZlLXJ1bg", "-c", file}),
                  java("kafka", {"kafka.Kafka", file})};
  for (LaunchOptions& launch : all) launch.folder = folder;
  return all;
}

LaunchOptions Broker::describe() const {
  return java("describe", {"-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                           "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
                           "--bootstrap-server", fmt::format("127.0.0.1:{}", port.number()),
                           "--describe", "--group=" + settings_.group});
}

std::vector<LaunchOptions> RedisServer::launches() {
  return {{{redis_program("redis-server"), "--bind", "127.0.0.1", "--port",
            std::to_string(port.number()), "--save", "", "--maxmemory",
            std::to_string(settings_.maxmemory), "--maxmemory-policy",
            std::string(harness::name_of(settings_.eviction))},
           workspace.log("redis"),
           workspace.folder("redis")}};
}

void RedisServer::flush_all() {
  ChildProcess client({{redis_program("redis-cli"), "-h", "127.0.0.1", "-p",
                        std::to_string(port.number()), "FLUSHALL"},
                       workspace.log("redis-cli")});
  while (client.running()) usleep(1000);
  if (!client.succeeded()) client.fail_with_log("FLUSHALL failed on Redis");
}

Postgres::Postgres(const Workspace& space, const database::Settings& settings)
    : RealServer("PostgreSQL", space),
      password(random_password()),
      settings_(settings),
      connection_(nullptr, PQfinish) {}

std::vector<LaunchOptions> Postgres::launches() {
  const fs::path programs = postgres_programs_folder();
  const fs::path folder = workspace.folder("postgres");
  std::ofstream(folder / "password") << password;
  std::optional<User> owner;
  if (geteuid() == 0) {
    const passwd* nobody = getpwnam("nobody");  // NOLINT(concurrency-mt-unsafe): only here.
    if (nobody == nullptr || chown(folder.c_str(), nobody->pw_uid, nobody->pw_gid) != 0 ||
        chown((folder / "password").c_str(), nobody->pw_uid, nobody->pw_gid) != 0) {
      throw InputError(
          "PostgreSQL refuses to run as root, and its files could not be given to the user nobody. "
          "Run idemsim as an ordinary user");
    }
    owner = User{nobody->pw_uid, nobody->pw_gid};
  }
  const auto limit = [](const char* name, Timeout timeout) {
    return fmt::format("--{}={}", name, timeout.value_or(0s) / 1ms);
  };
  // PostgreSQL is stopped with SIGQUIT, because SIGKILL would leave its shared memory behind, and
  // its backends too, which have their own process groups.
  return {{{programs / "initdb", "-D", "data", "-U", user, "--pwfile=password", "--auth=password",
            "--no-sync", "--no-locale", "--encoding=UTF8"},
           workspace.log("initdb"),
           folder,
           {},
           owner},
          {{programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p",
            std::to_string(port.number()), "-k", "", "-F", "--shared_buffers=16MB",
            "--max_connections=500", limit("lock_timeout", settings_.lock_timeout),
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
  return fmt::format("postgresql://{}:{}@127.0.0.1:{}/postgres?sslmode=disable", user, password,
                     at);
}

bool Postgres::answers() {
  // hostaddr overrides any inherited PGHOSTADDR. The lock timeout prevents a deadlock: a consumer
  // can release a table lock only through the proxy, which runs on this same thread.
  const std::string own = url(port.number()) + "&hostaddr=127.0.0.1&options=--lock_timeout%3D100";
  connection_.reset(PQconnectdb(own.c_str()));
  return PQresultStatus(Rows(PQexec(connection_.get(), tables), PQclear).get()) == PGRES_COMMAND_OK;
}

std::optional<Postgres::Counts> Postgres::count_rows(const std::string& table) {
  const std::string query =
      fmt::format("SELECT payment_id, count(*) FROM {} GROUP BY payment_id", table);
  const Rows rows(PQexec(connection_.get(), query.c_str()), PQclear);
  const char* state = PQresultErrorField(rows.get(), PG_DIAG_SQLSTATE);
  if (state != nullptr && error_of_state(state) == ErrorKind::lock_timeout) return std::nullopt;
  if (PQresultStatus(rows.get()) != PGRES_TUPLES_OK)
    throw InputError(fmt::format("{} failed: {}", query, PQerrorMessage(connection_.get())));
  Counts counts;
  for (int row = 0; row < PQntuples(rows.get()); ++row)
    counts[PQgetvalue(rows.get(), row, 0)] =
        static_cast<std::uint32_t>(std::stoul(PQgetvalue(rows.get(), row, 1)));
  return counts;
}

}  // namespace idemsim::live

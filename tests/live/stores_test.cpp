// Generated commands go to a model and to the real server, and every reply must be the same.
#include <set>
#include <thread>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hiredis/hiredis.h>
#include <libpq-fe.h>
#include <rapidcheck.h>

#include "live/servers/redis.hpp"
#include "live/servers/registry.hpp"
#include "live/wire/sql_state.hpp"
#include "tests/support/servers_only.hpp"

namespace idemsim::test::live_stores_test {
namespace {

void start(live::RealServer& server) {
  while (!server.ready()) std::this_thread::sleep_for(10ms);
}

int one_of(int count) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, count)); }

class RealRedis {
 public:
  explicit RealRedis(std::uint16_t port) : context_(redisConnect("127.0.0.1", port), redisFree) {}

  std::string run(const std::vector<std::string>& words) {
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(words, pointers.begin(), &std::string::c_str);
    const std::unique_ptr<redisReply, void (*)(void*)> reply(
        static_cast<redisReply*>(redisCommandArgv(context_.get(), static_cast<int>(words.size()),
                                                  pointers.data(), nullptr)),
        freeReplyObject);
    if (reply->type == REDIS_REPLY_STRING) return reply->str;
    if (reply->type == REDIS_REPLY_INTEGER && words.front() == "INCR")
      return std::to_string(reply->integer);
    if (reply->type == REDIS_REPLY_ERROR)
      return std::string_view(reply->str).starts_with("READONLY") ? "read-only" : "invalid-request";
    return reply->type == REDIS_REPLY_STATUS || reply->integer == 1 ? "changed" : "nothing";
  }

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

std::vector<std::string> words_for(const redis::Command& command) {
  using Kind = redis::Command::Kind;
  if (command.kind == Kind::get) return {"GET", command.key};
  if (command.kind == Kind::del) return {"DEL", command.key};
  if (command.kind == Kind::incr) return {"INCR", command.key};
  if (command.kind == Kind::expire)
    return {"PEXPIRE", command.key, std::to_string(*command.ttl / 1ms)};
  if (command.kind == Kind::del_if) {
    const std::string script =
        "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0";
    return {"EVAL", script, "1", command.key, command.value};
  }
  std::vector<std::string> words{"SET", command.key, command.value};
  if (command.kind == Kind::set_nx) words.emplace_back("NX");
  if (command.ttl) words.insert(words.end(), {"PX", std::to_string(*command.ttl / 1ms)});
  return words;
}

std::string reply_of(ServersOnly& model, const redis::Command& command) {
  const redis::Answer answer = model.world.redis.serve(command);
  if (answer.error) return std::string(harness::name_of(*answer.error));
  return answer.value.value_or(answer.changed ? "changed" : "nothing");
}

void compare_a_command(ServersOnly& model, RealRedis& real, int keys) {
  const std::array<Timeout, 5> ttls{Timeout(), 1h, 1h, 1ms, 0ms};
  const std::array values{"1", "2", "01", "text", "9223372036854775807"};
  const auto kind = static_cast<redis::Command::Kind>(one_of(7));
  const bool needs_a_ttl = kind == redis::Command::Kind::expire;
  const redis::Command command{kind, fmt::format("k{}", one_of(keys)), values.at(one_of(5)),
                               ttls.at(needs_a_ttl ? 1 + one_of(4) : one_of(5))};
  const std::string said = reply_of(model, command);
  RC_LOG() << fmt::format("{}\n", fmt::join(words_for(command), " "));
  RC_ASSERT(real.run(words_for(command)) == said);
  if (command.ttl != 1ms) return;
  model.wait(3ms);
  std::this_thread::sleep_for(3ms);
}

TEST(RealStores, RedisAnswersAsItsModelDoes) {
  const live::Workspace workspace;
  const redis::Settings settings;
  live::RedisServer server(workspace, settings);
  start(server);
  RealRedis real(server.port.number());
  const live::Port silent_primary;
  EXPECT_TRUE(rc::check([&] {
    ServersOnly model;
    real.run({"REPLICAOF", "NO", "ONE"});
    real.run({"FLUSHALL"});
    const int demoted_at = 20 + one_of(20);
    for (int step = 0; step < 30; ++step) {
      if (step == demoted_at) {
        real.run({"REPLICAOF", "127.0.0.1", std::to_string(silent_primary.number())});
        model.world.redis.endpoint.start_outage(sim::Outage::read_only, 1h, model.world.clock);
      }
      compare_a_command(model, real, 2);
    }
  }));
}

// The replica keeps its data when it is pointed at a primary that does not answer, which cuts its
// link. Each case needs a full synchronisation, so there are few, and they have many keys.
TEST(RealStores, RedisLosesWhatItsModelDoesWhenALaggingReplicaIsPromoted) {
  constexpr int keys = 12;
  const std::array<live::Workspace, 2> workspaces;
  const redis::Settings settings;
  live::RedisServer first(workspaces[0], settings);
  live::RedisServer second(workspaces[1], settings);
  start(first);
  start(second);
  RealRedis primary(first.port.number());
  RealRedis replica(second.port.number());
  primary.run({"CONFIG", "SET", "repl-diskless-sync-delay", "0"});
  const live::Port silent_primary;
  int lost_writes = 0;
  const auto property = [&] {
    ServersOnly model(
        {R"(script=[{"at": "1h", "do": "failover", "service": "redis", "for": "1s", "last": "1s"}])"});
    primary.run({"FLUSHALL"});
    replica.run({"REPLICAOF", "127.0.0.1", std::to_string(first.port.number())});
    while (replica.run({"INFO", "replication"}).find("master_link_status:up") == std::string::npos)
      std::this_thread::sleep_for(5ms);
    for (int step = 0; step < 60; ++step) compare_a_command(model, primary, keys);
    primary.run({"SET", "replicated", "1"});
    RC_ASSERT(primary.run({"WAIT", "1", "10000"}) == "changed");

    replica.run({"REPLICAOF", "127.0.0.1", std::to_string(silent_primary.number())});
    model.wait(1ms);
    const Time link_cut = model.world.now();
    for (int step = 0; step < 30; ++step) compare_a_command(model, primary, keys);

    replica.run({"REPLICAOF", "NO", "ONE"});
    model.world.redis.keyspace.lose_writes_since(link_cut);
    for (int key = 0; key < keys; ++key) {
      const redis::Command get{redis::Command::Kind::get, fmt::format("k{}", key)};
      RC_ASSERT(replica.run(words_for(get)) == reply_of(model, get));
      if (primary.run(words_for(get)) != reply_of(model, get)) ++lost_writes;
    }
    for (int step = 0; step < 30; ++step) compare_a_command(model, replica, keys);
  };
  rc::detail::TestParams few = rc::detail::configuration().testParams;
  few.maxSuccess = 5;
  few.disableShrinking = true;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), few);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << rc::toString(result);
  EXPECT_GT(lost_writes, 0);
}

using Kind = database::Statement::Kind;
using Rows = std::unique_ptr<PGresult, decltype(&PQclear)>;

// In the order of their SQL in `RealSession::send`. A park is only an INSERT into another table.
constexpr std::array compared_kinds{Kind::insert,     Kind::insert_if_absent,
                                    Kind::update,     Kind::add,
                                    Kind::delete_row, Kind::select_for_update,
                                    Kind::select,     Kind::scan,
                                    Kind::charge,     Kind::commit,
                                    Kind::rollback};

class RealSession {
 public:
  explicit RealSession(const live::DatabaseServer& server)
      : connection_(PQconnectdb((server.addresses(server.port.number()).at("database_url") +
                                 "&hostaddr=127.0.0.1")
                                    .c_str()),
                    PQfinish) {}

  std::string ask(const std::string& sql) {
    const Rows rows(PQexec(connection_.get(), sql.c_str()), PQclear);
    return PQntuples(rows.get()) > 0 ? PQgetvalue(rows.get(), 0, 0) : "";
  }

  void send(const database::Statement& statement) {
    const std::string& key = statement.target.key;
    const std::string_view value = statement.row.get("value");
    const std::string insert =
        fmt::format("INSERT INTO recipe_keys VALUES ('{}', '{}')", key, value);
    const std::string_view wanted = statement.where.get("value");
    const std::string condition = wanted.empty() ? "true" : fmt::format("status = '{}'", wanted);
    const std::string select = fmt::format("SELECT status FROM recipe_keys WHERE id = '{}'", key);
    const std::array texts{
        insert,
        insert + " ON CONFLICT DO NOTHING",
        fmt::format("UPDATE recipe_keys SET status = '{}' WHERE id = '{}' AND {}", value, key,
                    condition),
        insert +
            " ON CONFLICT (id) DO UPDATE SET status = recipe_keys.status::int + "
            "excluded.status::int RETURNING status",
        fmt::format("DELETE FROM recipe_keys WHERE id = '{}'", key),
        select + " FOR UPDATE",
        select,
        fmt::format(
            "SELECT string_agg(id, '' ORDER BY id) FROM recipe_keys WHERE {} HAVING count(*) > 0",
            condition),
        std::string("INSERT INTO charges VALUES ('1')"),
        std::string("COMMIT"),
        std::string("ROLLBACK")};
    const auto place = std::ranges::find(compared_kinds, statement.kind) - compared_kinds.begin();
    if (!statement.autocommit && !in_transaction()) ask("BEGIN");
    PQsendQuery(connection_.get(), texts.at(place).c_str());
    heard = "waiting";
  }

  void listen() {
    PQconsumeInput(connection_.get());
    if (heard != "waiting" || PQisBusy(connection_.get()) != 0) return;
    const Rows rows(PQgetResult(connection_.get()), PQclear);
    PQclear(PQgetResult(connection_.get()));
    const std::string_view tag = PQcmdStatus(rows.get());
    heard = tag == "COMMIT" || tag.ends_with(" 1") ? "changed" : "nothing";
    if (PQntuples(rows.get()) > 0) heard = PQgetvalue(rows.get(), 0, 0);
    if (const char* state = PQresultErrorField(rows.get(), PG_DIAG_SQLSTATE))
      heard = harness::name_of(live::error_of_state(state));
  }

  bool in_transaction() const { return PQtransactionStatus(connection_.get()) != PQTRANS_IDLE; }
  int id() const { return PQbackendPID(connection_.get()); }

  std::string heard;

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

// Until each session has its answer, or waits for one that has. The pause lets a waiter look for a
// deadlock before the next statement can make one, as it does in the model.
void settle(std::array<RealSession, 2>& sessions, RealSession& observer) {
  while (true) {
    for (RealSession& session : sessions) session.listen();
    const auto waiting = std::ranges::count(sessions, "waiting", &RealSession::heard);
    if (waiting == 0) return;
    const int waiter = std::ranges::find(sessions, "waiting", &RealSession::heard)->id();
    if (waiting == 1 && observer.ask(fmt::format("SELECT pg_blocking_pids({})", waiter)) != "{}")
      return std::this_thread::sleep_for(25ms);
  }
}

// With more than two sessions, PostgreSQL may wake its waiters in any order.
TEST(RealStores, PostgresAnswersAsItsModelDoes) {
  const live::Workspace workspace;
  const database::Settings settings{.deadlock_timeout = 1ms};
  const live::ServiceFile service = live::service_by_contract({});
  const auto postgres =
      live::server_for(Service::database, service).make_database(workspace, settings, service);
  live::DatabaseServer& server = *postgres;
  start(server);
  RealSession observer(server);
  std::set<std::string> seen;
  EXPECT_TRUE(rc::check([&] {
    ServersOnly model({"database.deadlock_timeout=1ms"});
    database::Server& database = model.world.database;
    const std::array sessions{&database.connect(model.host('A').id(), [] {}),
                              &database.connect(model.host('B').id(), [] {})};
    std::array<std::string, 2> heard;
    observer.ask("TRUNCATE recipe_keys, charges");
    std::array real{RealSession(server), RealSession(server)};
    for (int step = 0; step < 30; ++step) {
      int who = one_of(2);
      if (heard.at(who) == "waiting") who = 1 - who;
      const Kind kind =
          compared_kinds.at(one_of(3) == 0 ? 9 + one_of(3) / 2 : one_of(one_of(2) == 0 ? 6 : 9));
      const bool writes_a_value = kind != Kind::delete_row && kind != Kind::select_for_update;
      const bool has_a_condition = (kind == Kind::update || kind == Kind::scan) && one_of(3) > 0;
      const database::Statement statement{
          .kind = kind,
          .target = {"t", fmt::format("k{}", one_of(2))},
          .row = writes_a_value ? Row("value", std::to_string(one_of(2))) : Row(),
          .autocommit = kind < Kind::commit && !real.at(who).in_transaction() && one_of(4) == 0,
          .where = has_a_condition ? Row("value", std::to_string(one_of(2))) : Row()};
      RC_LOG() << fmt::format("session {}: kind {} on {} with {} where {}, autocommit {}\n", who,
                              index(kind), statement.target.key, statement.row.get("value"),
                              statement.where.get("value"), statement.autocommit);
      heard.at(who) = "waiting";
      database.execute(*sessions.at(who), statement,
                       [&said = heard.at(who)](const database::Answer& answer) {
                         said = answer.changed ? "changed" : "nothing";
                         if (answer.row) said = answer.row->get("value");
                         if (!answer.keys.empty())
                           said = fmt::format("{}", fmt::join(answer.keys, ""));
                         if (answer.error) said = harness::name_of(*answer.error);
                       });
      model.wait(25ms);
      real.at(who).send(statement);
      settle(real, observer);
      RC_ASSERT((std::array{real[0].heard, real[1].heard}) == heard);
      seen.insert(heard.at(who));
    }
    RC_ASSERT(server.count_rows("charges").value()["1"] == model.charges());
  }));
  for (const char* reply : {"waiting", "deadlock", "duplicate-key", "transaction-aborted"})
    EXPECT_TRUE(seen.contains(reply)) << reply;
}

}  // namespace
}  // namespace idemsim::test::live_stores_test

// What the proxy makes of statements that the reference consumers never send.
#include <boost/algorithm/hex.hpp>
#include <gmock/gmock.h>

#include "live/wire/postgres_messages.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::postgres_wire_test {
namespace {

using namespace std::string_literals;
using live::bytes_of;
using live::postgres_message;
using testing::ElementsAre;

std::string query(const std::string& sql) { return postgres_message('Q', sql + '\0'); }
std::string done(const std::string& tag) { return postgres_message('C', tag + '\0'); }
std::string ready(const std::string& status) { return postgres_message('Z', status); }
std::string sync() { return postgres_message('S', ""); }

// Parse, Bind and Execute, with one binary parameter.
std::string run(const std::string& sql, std::uint32_t type, const std::string& bytes) {
  const std::string one = bytes_of(std::int16_t{1});
  return postgres_message('P', '\0' + sql + '\0' + one + bytes_of(type)) +
         postgres_message('B', "\0\0"s + one + one + one +
                                   bytes_of(static_cast<std::int32_t>(bytes.size())) + bytes +
                                   "\0\0"s) +
         postgres_message('E', std::string(5, '\0'));
}

class PostgresWire : public WireTest {
 protected:
  std::unique_ptr<live::Protocol> protocol = live::postgres_protocol(observer, caller);
};

TEST_F(PostgresWire, NamesStatementsAsLibrariesWriteThem) {
  for (const auto& [sql, calls] : std::vector<std::pair<std::string, std::string>>{
           {"-- name: Claim :exec\nINSERT INTO keys VALUES ('evt-102')", "db-insert 102"},
           {"/* a /* nested */ one */ select * from keys where id = 'paid:102'", "db-select 102"},
           {"WITH won AS (INSERT INTO keys VALUES ('102') RETURNING 1) SELECT * FROM won",
            "db-insert 102"},
           {"WITH due AS (SELECT * FROM keys WHERE id = '102' FOR UPDATE) SELECT * FROM due",
            "db-select 102"},
           {"SELECT claim('102')", "db-select 102"},
           {"END", "db-commit 102"},
           {"UPDATE keys SET note = 'it''s; COMMIT' WHERE id = 102; COMMIT WORK",
            "db-update 102, db-commit 102"},
           {"UPDATE keys SET note = $x$; 102 $x$; ROLLBACK TO SAVEPOINT one", "db-update 102"},
           {"DELETE FROM keys", "db-update 103"},
           {"SELECT 1", ""},
           {"SELECT version FROM migrations /* open", ""}}) {
    EXPECT_EQ(calls_in(send(*protocol, query(sql))), calls) << sql;
  }
}

TEST_F(PostgresWire, ReportsNoErrorForAStatementThatItsTransactionKeeps) {
  for (const std::string status : {"I", "T"}) {
    live::Exchange exchange = send(*protocol, query("UPDATE keys SET a = 1 WHERE id = '102'"));
    protocol->on_reply_from_server(exchange, done("UPDATE 1") + ready(status));
    EXPECT_EQ(protocol->can_fail_after(exchange), status == "I");
  }
}

TEST_F(PostgresWire, LogsInToTheDatabaseThatTheServerHas) {
  const auto startup = [](const std::string& database) {
    const std::string body = "\0\3\0\0database\0"s + database + "\0user\0pay\0\0"s;
    return bytes_of(static_cast<std::int32_t>(body.size() + 4)) + body;
  };
  observer.admit = [](const live::Login& login) {
    return live::Login{login.user, "for " + login.user};
  };
  EXPECT_EQ(send(*protocol, startup("production")).request, startup("for pay"));
}

TEST_F(PostgresWire, FindsAnOrderInABinaryParameter) {
  const std::string sql = "INSERT INTO keys VALUES ($1)";
  const std::string uuid = live::uuid_of("730000007");
  EXPECT_EQ(calls_in(send(*protocol, run(sql, 20, bytes_of(std::int64_t{102})) + sync())),
            "db-insert 102");
  EXPECT_EQ(calls_in(send(*protocol, run(sql, 0, bytes_of(std::int32_t{730000007})) + sync())),
            "db-insert 730000007");
  const live::Exchange by_uuid = send(*protocol, run(sql, 2950, uuid) + sync());
  EXPECT_EQ(calls_in(by_uuid), "db-insert 730000007");
  EXPECT_EQ(by_uuid.calls.at(0).text, "INSERT INTO keys VALUES ('" + live::uuid_text(uuid) + "')");
}

// The bytes are what PostgreSQL's float4send, float8send and numeric_send return.
TEST_F(PostgresWire, ShowsABinaryAmountAsANumber) {
  for (const auto& [type, hex, shown] : std::vector<std::tuple<int, std::string, std::string>>{
           {701, "4048feb851eb851f", "49.99"},
           {700, "3f000000", "0.5"},
           {1700, "0002000000000002003126ac", "49.99"},
           {1700, "0000000000000000", "0"},
           {1700, "0000000000000002", "0.00"},
           {1700, "0003000140000002007b11d71f40", "-1234567.80"},
           {1700, "00010002000000000001", "100000000"},
           {1700, "0001fffe00000008000c", "0.00000012"},
           {1700, "000300020000000000070bb80007", "730000007"},
           {1700, "0003000100000004000100000001", "10000.0001"}}) {
    const std::string request = run("UPDATE a SET b = $1", type, boost::algorithm::unhex(hex));
    EXPECT_EQ(send(*protocol, request + sync()).calls.at(0).text, "UPDATE a SET b = " + shown);
  }
}

TEST_F(PostgresWire, TellsEachStatementOfABatchWithItsOwnResult) {
  live::Exchange batch =
      send(*protocol, run("INSERT INTO keys VALUES ($1)", 25, "102") +
                          run("UPDATE payments SET paid = true WHERE id = $1", 25, "103") + sync());
  EXPECT_EQ(calls_in(batch), "db-insert 102, db-update 103");
  answer(*protocol, batch, done("INSERT 0 1") + done("UPDATE 0") + ready("I"));
  EXPECT_THAT(lines(), ElementsAre("INSERT INTO keys VALUES ('102'): 1 row",
                                   "UPDATE payments SET paid = true WHERE id = '103': 0 rows"));
}

TEST_F(PostgresWire, RollsBackOnlyATransactionThatIsOpenWhenTheConnectionCloses) {
  const auto rollbacks = [this] {
    return std::ranges::count_if(trace, [](const Trace::Entry& entry) {
      return holds_alternative<event::TransactionAbandoned>(entry.event);
    });
  };
  send(*protocol, query("INSERT INTO keys VALUES ('102')"));
  protocol->on_close();
  EXPECT_EQ(rollbacks(), 0);

  live::Exchange begun = send(*protocol, query("BEGIN; INSERT INTO keys VALUES ('102')"));
  answer(*protocol, begun, done("BEGIN") + done("INSERT 0 1") + ready("T"));
  protocol->on_close();
  EXPECT_EQ(rollbacks(), 1);
}

class PostgresOfAService : public PostgresWire {
 protected:
  PostgresOfAService() { start_the_service(); }

  /// Sends one statement, has the server answer it, and returns its calls.
  std::string call(live::Protocol& on, const std::string& sql, const std::string& result,
                   const std::string& status = "I") {
    live::Exchange exchange = send(on, query(sql));
    answer(on, exchange, result + ready(status));
    return calls_in(exchange);
  }
  static std::string row(const std::string& value) {
    return postgres_message(
        'D', bytes_of(std::int16_t{1}) + bytes_of(static_cast<std::int32_t>(value.size())) + value);
  }

  std::unique_ptr<live::Protocol> of_idle = live::postgres_protocol(observer, idle);
};

TEST_F(PostgresOfAService, GivesAStatementAboutAnEarlierOrderAndItsCommitToTheOrderAtHand) {
  observer.close(long_order);
  call(*protocol, "BEGIN", done("BEGIN"), "T");
  EXPECT_EQ(
      call(*protocol, "UPDATE progress SET last_order_id = '730000007'", done("UPDATE 1"), "T"),
      "db-update 103 730000007");
  EXPECT_EQ(call(*protocol, "COMMIT", done("COMMIT")), "db-commit 103");
}

TEST_F(PostgresOfAService, LeavesOutAPollUntilItReturnsAnOrder) {
  const std::string poll = "SELECT id FROM outbox LIMIT 10";
  EXPECT_EQ(call(*of_idle, poll, done("SELECT 0")), "");
  EXPECT_EQ(call(*protocol, poll, done("SELECT 0")), "");
  EXPECT_FALSE(logged("SELECT id FROM outbox LIMIT ?").needs_a_fault);

  EXPECT_EQ(call(*of_idle, poll, row("730000007") + done("SELECT 1"), "T"), "db-select 730000007");
  EXPECT_EQ(call(*of_idle, "DELETE FROM outbox WHERE id = 17", done("DELETE 1"), "T"),
            "db-update 730000007");
  EXPECT_EQ(call(*of_idle, "COMMIT", done("COMMIT")), "db-commit 730000007");
  EXPECT_TRUE(logged("SELECT id FROM outbox LIMIT ?").needs_a_fault);
  EXPECT_EQ(logged("COMMIT").after, "DELETE FROM outbox WHERE id = ?");
  // A job that returns the same row for ever must not keep the order from ending.
  EXPECT_EQ(call(*of_idle, poll, row("730000007") + done("SELECT 1")), "");
}

TEST_F(PostgresOfAService, NeedsAFaultAtAJobsWriteThatNamesNoOrder) {
  const std::string claim = "UPDATE outbox SET owner = 'me' WHERE owner IS NULL";
  call(*of_idle, claim, done("UPDATE 0"));
  EXPECT_EQ(call(*of_idle, claim, done("UPDATE 1")), "") << "three orders are under way";
  EXPECT_TRUE(logged("UPDATE outbox SET owner = ? WHERE owner IS NULL").needs_a_fault);
  observer.close(short_order);
  observer.close(long_order);
  EXPECT_EQ(call(*of_idle, claim, done("UPDATE 1")), "db-update 103");
}

TEST_F(PostgresOfAService, StrikesOrExemptsEveryKindOfStatement) {
  for (const char* sql : {"TRUNCATE scratch", "CREATE TEMP TABLE t (id text)", "LOCK TABLE keys",
                          "NOTIFY paid", "COMMIT PREPARED 'a'"})
    EXPECT_EQ(call(*protocol, sql, done("OK")), "db-update 103") << sql;
  using enum live::Exemption;
  for (const auto& [sql, exemption] : std::vector<std::pair<std::string, live::Exemption>>{
           {"SET search_path TO pay", connection_set_up},
           {"SET client_encoding TO UTF8", connection_set_up},
           {"select pg_catalog.version()", connection_set_up},
           {"BEGIN", transaction_set_up},
           {"ROLLBACK TO SAVEPOINT one", transaction_set_up},
           {"SELECT true", health_check},
           {"COMMIT", empty_transaction}}) {
    EXPECT_EQ(call(*protocol, sql, done("OK")), "") << sql;
    EXPECT_THAT(logged(sql).exemptions, ElementsAre(exemption)) << sql;
  }
}

TEST_F(PostgresOfAService, TakesACopyToHaveRunOnlyWhenItsDataHasEnded) {
  live::Exchange begun = send(*protocol, query("COPY audit FROM STDIN"));
  EXPECT_EQ(calls_in(begun), "db-update 103");
  answer(*protocol, begun, postgres_message('G', std::string(3, '\0')));
  EXPECT_FALSE(send(*protocol, postgres_message('d', "a\n")).has_reply);
  live::Exchange ended = send(*protocol, postgres_message('c', ""));
  ASSERT_TRUE(ended.has_reply);
  answer(*protocol, ended, done("COPY 1") + ready("I"));
  EXPECT_THAT(lines(), ElementsAre("COPY audit FROM STDIN: 1 row"));
}

TEST_F(PostgresOfAService, CountsListsOfAnyLengthAsOneStatement) {
  call(*protocol, "SELECT * FROM keys WHERE id IN ('102')", done("SELECT 1"));
  call(*protocol, "SELECT * FROM keys WHERE id IN ('102', '103', 'x')", done("SELECT 2"));
  EXPECT_EQ(logged("SELECT * FROM keys WHERE id IN (?)").seen, 2U);
}

}  // namespace
}  // namespace idemsim::test::postgres_wire_test

// What the proxy makes of MySQL's packets. The drivers themselves are tested in drivers_test.cpp.
#include <bit>

#include <gmock/gmock.h>

#include "live/wire/mysql_messages.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::mysql_wire_test {
namespace {

using namespace std::string_literals;
using live::little_endian_bytes_of;
using live::mysql_packet;
using testing::ElementsAre;

std::string ok(char rows, bool is_in_a_transaction) {
  return mysql_packet(1, "\0"s + rows + '\0' + static_cast<char>(is_in_a_transaction) + "\0\0\0"s);
}
std::string end_of_list() { return mysql_packet(0, "\xfe\0\0\0\0"s); }
std::string column(char type) {
  return mysql_packet(0, std::string(13, '\0') + type + std::string(5, '\0'));
}

class MysqlWire : public WireTest {
 protected:
  MysqlWire() {
    start_the_service();
    observer.admit = [this](const live::Login& login) {
      databases.push_back(login.database);
      return login;
    };
  }

  /// Returns what the server gets.
  static std::string log_in(live::Protocol& on, std::string after_the_greeting = "") {
    std::string greeting =
        mysql_packet(0, "\n9.0\0"s + std::string(13, 'a') + std::string(7, '\xff') +
                            std::string(24, 'b') + "plugin\0"s);
    on.adapt_reply({}, greeting);
    if (!after_the_greeting.empty()) on.adapt_reply({}, after_the_greeting);
    live::Exchange response = send(on, mysql_packet(1, "\x08\x82\x08\0"s + std::string(28, '\0') +
                                                           "pay\0\3keyshop\0other\0"s));
    std::string accepted = ok(0, false);
    on.adapt_reply(response, accepted);
    return response.request;
  }

  static live::Exchange query(live::Protocol& on, const std::string& sql,
                              const std::string& reply) {
    live::Exchange exchange = send(on, mysql_packet(0, '\3' + sql));
    EXPECT_EQ(on.reply_size(reply.substr(0, reply.size() - 1), &exchange), 0U);
    answer(on, exchange, reply);
    return exchange;
  }

  std::vector<std::string> databases;
  std::unique_ptr<live::Protocol> protocol = live::mysql_protocol(observer, caller);
};

TEST_F(MysqlWire, LogsInAsRootToTheServicesOwnDatabase) {
  EXPECT_THAT(log_in(*protocol), testing::EndsWith("root\0\0shop\0plugin\0"s));
  query(*protocol, "USE `other`", ok(0, false));
  EXPECT_THAT(databases, ElementsAre("shop", "other"));
}

TEST_F(MysqlWire, TakesAnAnswerToTheGreetingForOneEvenIfTheServerHasTimedOut) {
  EXPECT_THAT(log_in(*protocol, mysql_packet(1, "\xff\x87\x04#08S01Got timeout")),
              testing::EndsWith("root\0\0shop\0plugin\0"s));
}

TEST_F(MysqlWire, PassesOnAQuitBeforeTheLogin) {
  EXPECT_EQ(send(*protocol, mysql_packet(0, "\x01")).request, mysql_packet(0, "\x01"));
}

TEST_F(MysqlWire, NamesStatementsAsLibrariesWriteThem) {
  log_in(*protocol);
  std::string escaped;
  for (const char byte : live::uuid_of("730000007"))
    escaped += byte == 0                                             ? "\\0"s
               : std::isalnum(static_cast<unsigned char>(byte)) != 0 ? ""s + byte
                                                                     : "\\"s + byte;
  for (const auto& [sql, calls] : std::vector<std::pair<std::string, std::string>>{
           {R"(INSERT IGNORE INTO `keys` VALUES ('it\'s; COMMIT', "102") # ; COMMIT)",
            "db-insert 102"},
           {"REPLACE INTO a VALUES (_binary'" + escaped + "')", "db-insert 730000007"},
           {"/* a /* b */ SELECT * FROM a WHERE id = 102 FOR UPDATE", "db-select 102"},
           {"SET STATEMENT max_statement_time=5 FOR INSERT INTO a VALUES ('102')", "db-insert 102"},
           {"SELECT @@session.transaction_read_only", ""},
           {"SET autocommit=1", ""}})
    EXPECT_EQ(calls_in(query(*protocol, sql, ok(1, false))), calls) << sql;
}

TEST_F(MysqlWire, TakesTheEndOfManualCommitsForACommit) {
  log_in(*protocol);
  query(*protocol, "UPDATE a SET paid = 1 WHERE id = '102'", ok(2, true));
  EXPECT_EQ(calls_in(query(*protocol, "SET autocommit = 1", ok(0, false))), "db-commit 102");
  EXPECT_THAT(lines(), ElementsAre("UPDATE a SET paid = 1 WHERE id = '102': 2 rows",
                                   "SET autocommit = 1: ok"));
}

TEST_F(MysqlWire, FillsInThePreparedParameters) {
  log_in(*protocol);
  live::Exchange prepare = send(*protocol, mysql_packet(0, "\x16INSERT INTO a VALUES (?, ?, ?)"));
  answer(*protocol, prepare,
         mysql_packet(1, "\0\7\0\0\0\0\0\3\0\0\0\0"s) + column(0) + column(0) + column(0) +
             end_of_list());
  const live::Exchange run =
      send(*protocol,
           mysql_packet(0, "\x17\7\0\0\0\0\1\0\0\0\2\1\5\0\6\0\xfd\0"s +
                               little_endian_bytes_of(std::bit_cast<std::uint64_t>(730000007.0)) +
                               "\2ok"));
  EXPECT_EQ(calls_in(run), "db-insert 730000007");
  EXPECT_EQ(run.calls.at(0).text, "INSERT INTO a VALUES (730000007, NULL, 'ok')");
}

TEST_F(MysqlWire, FollowsAnExecutionThatDoesNotWaitForItsStatementsId) {
  log_in(*protocol);
  send(*protocol, mysql_packet(0, "\x16INSERT INTO a VALUES (?)"));
  EXPECT_EQ(calls_in(send(*protocol,
                          mysql_packet(0, "\x17\xff\xff\xff\xff\0\1\0\0\0\0\1\xfd\0\003102"s))),
            "db-insert 102");
}

TEST_F(MysqlWire, ReportsNoErrorForAWriteThatItsTransactionKeeps) {
  log_in(*protocol);
  EXPECT_TRUE(protocol->can_fail_after(query(*protocol, "UPDATE a SET b = '102'", ok(1, false))));
  EXPECT_FALSE(protocol->can_fail_after(query(*protocol, "UPDATE a SET b = '102'", ok(1, true))));
}

TEST_F(MysqlWire, GivesAPollToTheOrderInItsRows) {
  const auto of_idle = live::mysql_protocol(observer, idle);
  log_in(*of_idle);
  const std::string head = mysql_packet(1, "\1") + column('\xfd') + end_of_list();
  EXPECT_EQ(calls_in(query(*of_idle, "SELECT id FROM outbox", head + end_of_list())), "");
  EXPECT_EQ(calls_in(query(*of_idle, "SELECT id FROM outbox",
                           head + mysql_packet(0, "\t730000007") + end_of_list())),
            "db-select 730000007");
}

TEST_F(MysqlWire, RollsBackForADeadlockButNotForALockTimeout) {
  log_in(*protocol);
  live::Exchange write = send(*protocol, mysql_packet(0, "\3UPDATE a SET b = '102'"));
  write.error = static_cast<std::uint8_t>(ErrorKind::lock_timeout);
  EXPECT_THAT(protocol->substitute_request(write), testing::EndsWith("DO 0"));
  write.error = static_cast<std::uint8_t>(ErrorKind::deadlock);
  EXPECT_THAT(protocol->substitute_request(write), testing::EndsWith("ROLLBACK"));
  EXPECT_EQ(
      live::read_mysql_reply(live::MysqlCommand::query, protocol->error_reply(write, ok(0, false)))
          .error_code,
      1213);
}

}  // namespace
}  // namespace idemsim::test::mysql_wire_test

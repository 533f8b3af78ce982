// What the proxy makes of Redis commands that the reference consumers never send.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::redis_wire_test {
namespace {

using testing::ElementsAre;

class RedisWire : public WireTest {
 protected:
  live::Exchange command(const std::vector<std::string>& words) {
    std::string bytes = fmt::format("*{}\r\n", words.size());
    for (const std::string& word : words) bytes += fmt::format("${}\r\n{}\r\n", word.size(), word);
    return send(*protocol, bytes);
  }

  std::unique_ptr<live::Protocol> protocol = live::redis_protocol(observer, caller);
};

TEST_F(RedisWire, FindsTheOrderAnywhereInTheKeyOrAmongTheMembers) {
  EXPECT_EQ(calls_in(command({"get", "paid:102"})), "redis-get 102");
  EXPECT_EQ(calls_in(command({"SET", "payments:102:lock", "1", "NX"})), "redis-set-nx 102");
  EXPECT_EQ(calls_in(command({"SADD", "processed", "102"})), "redis-set-nx 102");
  EXPECT_EQ(calls_in(command({"DEL", "lock730000007x"})), "redis-del 730000007");
  EXPECT_EQ(calls_in(command({"GET", "paid:1025"})), "");
  EXPECT_EQ(calls_in(command({"GET", "at:1730000007000"})), "");
  EXPECT_EQ(calls_in(command({"GET", "flags"})), "");
}

TEST_F(RedisWire, NamesAClientOfACluster) {
  command({"cluster", "slots"});
  EXPECT_THAT(observer.hints, ElementsAre(testing::HasSubstr("has sent CLUSTER to Redis")));
}

TEST_F(RedisWire, LogsInAsTheDefaultUser) {
  EXPECT_THAT(command({"auth", "secret"}).request,
              testing::StartsWith("*3\r\n$4\r\nAUTH\r\n$7\r\ndefault\r\n"));
  EXPECT_EQ(command({"HELLO", "3", "AUTH", "pay", "secret"}).request,
            command({"HELLO", "3", "AUTH", "default", "secret"}).request);
}

TEST_F(RedisWire, CountsAScriptOnceAndOnlyWhenItHasRun) {
  live::Exchange by_hash = command({"EVALSHA", "5f2c", "1", "lock:102"});
  answer(*protocol, by_hash, "-NOSCRIPT No matching script\r\n");
  EXPECT_EQ(calls_in(by_hash), "");

  live::Exchange by_text = command({"EVAL", "return 1", "1", "lock:102"});
  EXPECT_TRUE(by_text.calls.at(0).is_a_second_try);
  answer(*protocol, by_text, ":1\r\n");
  EXPECT_THAT(lines(), ElementsAre("Redis EVAL (a script) lock:102: 1"));
  EXPECT_FALSE(command({"EVALSHA", "5f2c", "1", "lock:103"}).calls.at(0).is_a_second_try);
}

TEST_F(RedisWire, RunsTheCommandsOfATransactionAtItsExec) {
  command({"MULTI"});
  EXPECT_EQ(calls_in(command({"SETNX", "paid:102", "1"})), "");
  command({"PING"});
  command({"GET", "paid:102"});
  live::Exchange exec = command({"EXEC"});
  EXPECT_EQ(calls_in(exec), "redis-set-nx 102, redis-get 102");
  EXPECT_THAT(protocol->substitute_request(exec), testing::HasSubstr("DISCARD"));
  answer(*protocol, exec, "*3\r\n:0\r\n+PONG\r\n$3\r\nyes\r\n");
  EXPECT_THAT(lines(), ElementsAre("Redis SETNX paid:102 1, in MULTI: 0",
                                   "Redis GET paid:102, in MULTI: \"yes\""));
}

TEST_F(RedisWire, GivesABlockingReadToTheOrderThatItReturns) {
  start_the_service();
  protocol = live::redis_protocol(observer, idle);
  live::Exchange empty = command({"BRPOP", "queue", "1"});
  answer(*protocol, empty, "*-1\r\n");
  EXPECT_EQ(calls_in(empty), "");
  EXPECT_FALSE(logged("BRPOP queue").needs_a_fault);
  live::Exchange full = command({"BRPOP", "queue", "1"});
  answer(*protocol, full, "*2\r\n$5\r\nqueue\r\n$9\r\n730000007\r\n");
  EXPECT_EQ(calls_in(full), "redis-set 730000007");
}

TEST_F(RedisWire, AccountsForCommandsWithNoKeyOrWithAnEarlierOrders) {
  start_the_service();
  observer.close(long_order);
  EXPECT_EQ(calls_in(command({"SET", "last", "730000007"})), "redis-set 103 730000007");
  EXPECT_EQ(calls_in(command({"FLUSHDB"})), "redis-set 103");
  EXPECT_EQ(calls_in(command({"SELECT", "1"})), "");
  EXPECT_THAT(logged("SELECT").exemptions, ElementsAre(live::Exemption::connection_set_up));
}

TEST_F(RedisWire, TakesNoPushForAReply) {
  const std::string message = "3\r\n$7\r\nmessage\r\n$4\r\nlock\r\n$1\r\n0\r\n";
  EXPECT_TRUE(protocol->is_a_push(">" + message));
  EXPECT_FALSE(protocol->is_a_push("*" + message));
  EXPECT_FALSE(command({"SUBSCRIBE", "lock"}).has_reply);
  EXPECT_TRUE(protocol->is_a_push("*" + message));

  const std::string with_attributes = "|1\r\n+ttl\r\n:5\r\n+OK\r\n";
  EXPECT_EQ(protocol->reply_size(with_attributes + "+OK\r\n", nullptr), with_attributes.size());
}

}  // namespace
}  // namespace idemsim::test::redis_wire_test

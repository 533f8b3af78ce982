// Kafka transactions, as a Spring listener container runs them.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::kafka_transactions_test {
namespace {

using testing::HasSubstr;

using How = event::KafkaTransactionEnded::How;

// The reader sends an email for each record of the output topic that it gets.
Played forward(std::string_view script, Settings settings = {},
               const std::string& rest_of_listener = "") {
  return play_file("function handle(record) produce('out', record) " + rest_of_listener + " end",
                   R"("charge": "none", "topics": ["out"], "producer": {"transactional.id": "tx"},
         "effects": {"out": "exactly-once"}, "group": {"members": ["A", "B"]},
         "applications": {"reader": {
           "topic": "out", "members": ["R"], "producer": {"transactional.id": "none"},
           "consumer": {"isolation.level": "read_committed"},
           "strategy": {"name": "mail", "lua": "function handle(record) effect('email', record) end"}}},
         "script": )" + std::string(script),
                   settings);
}

double ending_of(const Played& run, How how) {
  return run.events<event::KafkaTransactionEnded>().with(how).time();
}

TEST(KafkaTransaction, ItsRecordAndItsOffsetCountOnlyAtTheCommit) {
  const Played run = forward("[]", {}, "sleep('5s')");
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_LT(run.events<event::Published>().time(), 2);
  EXPECT_GT(run.events<event::Delivered>().consumer("R").time(), 6);
  EXPECT_EQ(run.commits_of(1).time(), ending_of(run, How::committed));
}

TEST(KafkaTransaction, OnlyAReadUncommittedReaderSeesAnAbortedRecord) {
  const std::string fails_once = "if record.attempt == 1 then error('no') end";
  const Played run = forward("[]", {}, fails_once);
  EXPECT_EQ(run.events<event::Published>().count(), 2U);
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(
      forward("[]", {"applications.reader.consumer.isolation.level=read_uncommitted"}, fails_once)
          .outcome(),
      "repeated-effect");
}

TEST(KafkaTransaction, AZombieIsFencedByItsGroupMetadata) {
  const Played run =
      forward(R"([{"when": {"before": "txn-offset-commit"}, "do": "pause", "for": "55s"}])");
  EXPECT_EQ(run.events<event::CallFailed>()
                .with(Operation::txn_offset_commit)
                .with(ErrorKind::commit_failed)
                .count(),
            1U);
  EXPECT_EQ(run.events<event::Published>().count(), 2U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(KafkaTransaction, AStoryDoesNotCallATimeoutOfAnotherCallTheCommits) {
  const Played run = forward(R"([{"when": {"before": "txn-offset-commit"}, "do": "outage",
                                  "service": "kafka", "mode": "hang", "for": "3m"}])");
  EXPECT_GT(run.when("a call of its Kafka transaction timed out"), 60);
}

TEST(KafkaTransaction, TheNextOwnerWaitsForPendingOffsetsUntilTheTimeout) {
  const Played run =
      forward(R"([{"when": {"before": "txn-commit"}, "do": "crash", "restart_after": "never"}])");
  EXPECT_EQ(ending_of(run, How::timed_out), 70);
  EXPECT_NEAR(run.events<event::Published>().time(1), 70.1, 0.1);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(KafkaTransaction, ARestartedProducerAbortsItsOldTransaction) {
  const Played run =
      forward(R"([{"when": {"after": "publish"}, "do": "crash"}])", {"group.members=A"});
  EXPECT_NEAR(ending_of(run, How::replaced), 45, 0.1);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(KafkaTransaction, ACommitWhoseReplyIsLostIsSentAgain) {
  const Played run = forward(R"([{"when": {"after": "txn-commit"}, "do": "drop"}])");
  EXPECT_EQ(run.events<event::Published>().count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(KafkaTransaction, ACommitThatOutlastsMaxBlockIsTakenForARollback) {
  constexpr std::string_view lost_reply = R"([{"when": {"after": "txn-commit"}, "do": "drop"}])";
  EXPECT_EQ(forward(lost_reply, {"producer.max.block.ms=5000"}).outcome(), "repeated-effect");
}

TEST(KafkaTransaction, TheTimeoutCountsFromItsFirstRecord) {
  const Played late = play_file("function handle(record) sleep('2m') produce('out', record) end",
                                "", {"charge=none", "topics=out", "producer.transactional.id=tx"});
  EXPECT_EQ(late.outcome(), "safe");
  const Played early = forward("[]", {}, "sleep('2m')");
  EXPECT_EQ(early.events<event::ProducerFenced>().order("1").count(), 1U);
  EXPECT_EQ(early.outcome(), "missing-effect");
}

TEST(KafkaTransaction, ABatchListenerHasOneForItsWholePoll) {
  const Played run = play_file(
      "function handle_batch(records) for _, r in ipairs(records) do produce('out', r) end end",
      batch_of(3) +
          R"(, "script": [{"when": {"before": "publish", "order": "3"}, "do": "fail", "error": "message-too-large"}])",
      {"charge=none", "topics=out", "producer.transactional.id=tx"});
  EXPECT_EQ(run.events<event::Published>().count(), 5U);
  EXPECT_EQ(run.events<event::OffsetCommitted>().count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(KafkaTransaction, IsRefusedWithSettingsThatCannotHaveOne) {
  for (const char* setting :
       {"client.kind=java", "client.workers=2", "producer.acks=1", "client.retry=topics",
        "consumer.enable.auto.commit=true", "producer.transaction.timeout.ms=1h"}) {
    EXPECT_THAT(refusal_of("function handle() end", "", {"producer.transactional.id=tx", setting}),
                HasSubstr("transaction"))
        << setting;
  }
}

}  // namespace
}  // namespace idemsim::test::kafka_transactions_test

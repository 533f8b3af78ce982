// Spring's retry topics, its batch listener, and the producer with acks=1.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::retry_topics_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view first_order_fails = R"(function handle(record)
    print(record.order_id, record.topic, record.attempt)
    if record.order_id ~= "1" then charge(record) else db.insert("t", 1) db.insert("t", 1) end end)";

TEST(RetryTopics, LetLaterRecordsOvertakeAndEndInTheDeadLetterTopic) {
  const Played run = play_file(first_order_fails, batch_of(2), {"client.retry=topics"});
  EXPECT_THAT(logs_of(run), ElementsAre("1 payment-events 1", "2 payment-events 1",
                                        "1 payment-events-retry 2", "1 payment-events-retry 3"));
  EXPECT_EQ(run.events<event::DeadLettered>().key("payment-events-dlt").count(), 1U);
}

TEST(RetryTopics, HaveOneTopicForEachDelay) {
  const Played run =
      play_file(first_order_fails, "",
                {"client.retry=topics", "client.max_attempts=5", "client.backoff=10s",
                 "client.backoff_multiplier=2", "client.backoff_max=30s"});
  EXPECT_THAT(logs_of(run),
              ElementsAre("1 payment-events 1", "1 payment-events-retry-10000 2",
                          "1 payment-events-retry-20000 3", "1 payment-events-retry-30000 4",
                          "1 payment-events-retry-30000 5"));
  EXPECT_NEAR(run.events<event::Delivered>().time(4), 91, 0.5);
}

TEST(RetryTopics, CommitARecordOnlyOnceItHasBeenSentOn) {
  const Played run = play_file(
      first_order_fails,
      R"("script": [{"when": {"before": "publish"}, "do": "fail", "error": "message-too-large"}])",
      {"client.retry=topics", "client.ack_mode=manual-immediate"});
  EXPECT_THAT(logs_of(run), testing::Contains("1 payment-events 1").Times(2));
  EXPECT_LT(run.events<event::Published>().time(), run.commits_of(1).time());
}

TEST(RetryTopics, AreNotTriedForAMalformedRecord) {
  const Played run =
      play(R"("workload": {"orders": [{"id": "1", "malformed": true}]})", {"client.retry=topics"});
  EXPECT_EQ(run.events<event::Published>().count(), 0U);
  EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
}

TEST(RetryTopics, NeedANumberOfAttempts) {
  EXPECT_THAT(
      refusal_of(first_order_fails, "", {"client.retry=topics", "client.max_attempts=unlimited"}),
      HasSubstr("at most 100"));
}

constexpr std::string_view second_order_fails = R"(function handle_batch(records)
    print(#records)
    for index, record in ipairs(records) do
      if record.order_id == "2" then return fail_at(index, "bad") end
      charge(record)
    end end)";

TEST(FailedBatch, CommitsUpToTheIndexAndGivesUpOnThatRecordAlone) {
  const Played run = play_file(second_order_fails, batch_of(3),
                               {"client.max_attempts=2", "client.on_exhausted=dead-letter"});
  EXPECT_THAT(logs_of(run), ElementsAre("3", "bad", "2", "bad", "1"));
  EXPECT_LT(run.commits_of(1).time(), run.events<event::Delivered>().order("2").time(1));
  EXPECT_EQ(run.events<event::DeadLettered>().order("2").count(), 1U);
  EXPECT_EQ(run.count(Fate::charged_once), 2U);
}

TEST(FailedBatch, CommitsItsLastRecordWhenThatIsGivenUpUnderManualImmediate) {
  const Played run = play_file(second_order_fails, batch_of(2),
                               {"client.ack_mode=manual-immediate", "client.max_attempts=2",
                                "client.on_exhausted=dead-letter"});
  EXPECT_EQ(run.events<event::DeadLettered>().order("2").count(), 1U);
  EXPECT_EQ(run.lag, 0);
}

TEST(FailedBatch, FailsAtAMalformedRecord) {
  const Played run = play_file(
      "function handle_batch(records) for _, r in ipairs(records) do charge(r) end end",
      R"("workload": {"orders": [{"id": "1"}, {"id": "2", "malformed": true}, {"id": "3"}]})");
  EXPECT_EQ(run.count(Fate::charged_once), 2U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(FailedBatch, NeedsSpringsContainer) {
  EXPECT_THAT(refusal_of(second_order_fails, "", {"client.kind=java"}),
              HasSubstr("is a batch listener"));
}

Played crash_the_leader_for(std::string_view length, std::string_view acks) {
  return play(R"("script": [{"when": {"after": "produce"}, "do": "crash-broker", "for": ")" +
                  std::string(length) + R"("}])",
              {"broker.count=3", acks});
}

TEST(LeaderAck, LosesARecordOnlyIfAnotherBrokerIsElected) {
  EXPECT_EQ(crash_the_leader_for("1m", "producer.acks=1")
                .events<event::RecordTruncated>()
                .order("1")
                .count(),
            1U);
  EXPECT_EQ(crash_the_leader_for("5s", "producer.acks=1").events<event::RecordTruncated>().count(),
            0U);
  EXPECT_EQ(
      crash_the_leader_for("1m", "producer.acks=all").events<event::RecordTruncated>().count(), 0U);
}

TEST(LeaderAck, TurnsIdempotenceOff) {
  EXPECT_EQ(play(R"("script": [{"when": {"after": "produce"}, "do": "drop"}])", {"producer.acks=1"})
                .outcome(),
            "double-charge");
  EXPECT_THAT(refusal_of("function handle() end", "",
                         {"producer.acks=1", "producer.enable.idempotence=true"}),
              HasSubstr("needs acks=all"));
}

}  // namespace
}  // namespace idemsim::test::retry_topics_test

// A DefaultErrorHandler bean in a container that runs its listener in Kafka transactions.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::error_handler_in_transaction_test {
namespace {

using How = event::KafkaTransactionEnded::How;

constexpr std::string_view error_handler = "client.error_handler_in_transaction=true";
constexpr std::string_view after_rollback = "client.error_handler_in_transaction=false";

constexpr std::string_view record_listener =
    "function handle(record) produce('out', record) charge(record, record.order_id) end";
constexpr std::string_view batch_listener = R"(function handle_batch(records)
  for _, record in ipairs(records) do produce('out', record) charge(record, record.order_id) end
end)";
constexpr std::string_view indexing_listener = R"(function handle_batch(records)
  for index, record in ipairs(records) do
    local charged, err = pcall(charge, record, record.order_id)
    if not charged then return fail_at(index, err) end
    produce('out', record)
  end
end)";

Played in_transactions(std::string_view listener, int orders, const std::string& steps,
                       Settings settings = {}) {
  return play_file(listener,
                   batch_of(orders) + R"(, "topics": ["out"], "deadline": "10m",
      "producer": {"transactional.id": "tx"},
      "client": {"max_attempts": "unlimited", "backoff": "200ms"}, "script": [)" +
                       steps + "]",
                   settings);
}

std::string refused_charge(const std::string& order, const std::string& times = "1") {
  return R"({"when": {"before": "charge", "order": ")" + order + R"("}, "do": "fail", "times": )" +
         times + "}";
}

std::size_t aborts(const Played& run) {
  return run.events<event::KafkaTransactionEnded>().with(How::aborted).count();
}

TEST(ErrorHandlerInTransaction, RetriesABatchInTheOpenTransactionWhichCommitsBothSends) {
  const Played run = in_transactions(batch_listener, 1, refused_charge("1"));
  EXPECT_EQ(aborts(run), 0U);
  EXPECT_EQ(run.outcome(), "repeated-effect");
}

TEST(ErrorHandlerInTransaction, AnAfterRollbackProcessorAbortsTheFirstSend) {
  const Played run = in_transactions(batch_listener, 1, refused_charge("1"), {after_rollback});
  EXPECT_EQ(aborts(run), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ErrorHandlerInTransaction, IsNotAssumedWithSpringsDefaultPolicy) {
  EXPECT_EQ(in_transactions(batch_listener, 1, refused_charge("1"),
                            {"client.max_attempts=10", "client.backoff=0s"})
                .outcome(),
            "safe");
}

TEST(ErrorHandlerInTransaction, CommitsTheSendsOfEveryAttemptWithTheDeadLetters) {
  const Played run = in_transactions(batch_listener, 2, refused_charge("2", R"("always")"),
                                     {"client.max_attempts=3", "client.on_exhausted=dead-letter"});
  EXPECT_EQ(run.events<event::EffectHappened>().order("1").count(), 3U);
  EXPECT_EQ(run.events<event::DeadLettered>().count(), 2U);
  EXPECT_EQ(run.events<event::DeadLettered>().time(), run.commits_of(2).time());
}

TEST(ErrorHandlerInTransaction, RetriesABatchForEverOnceItsTransactionHasTimedOut) {
  const std::string outage = R"({"at": "0s", "do": "outage", "service": "gateway", "for": "2m"})";
  EXPECT_EQ(in_transactions(batch_listener, 1, outage).outcome(), "stall");
  EXPECT_EQ(in_transactions(batch_listener, 1, outage, {after_rollback}).outcome(), "safe");
}

TEST(ErrorHandlerInTransaction, CommitsTheOffsetsBeforeAFailedIndexAlthoughTheirSendsAreAborted) {
  EXPECT_EQ(in_transactions(indexing_listener, 3, refused_charge("2")).outcome(), "safe");
  const std::string and_a_crash =
      refused_charge("2") + R"(, {"when": {"after": "txn-abort"}, "do": "crash"})";
  EXPECT_EQ(in_transactions(indexing_listener, 3, and_a_crash).outcome(), "missing-effect");
  EXPECT_EQ(in_transactions(indexing_listener, 3, and_a_crash, {after_rollback}).outcome(), "safe");
}

TEST(ErrorHandlerInTransaction, RollsBackBetweenTheAttemptsOfARecordListener) {
  const Played run =
      in_transactions(record_listener, 2, refused_charge("1", "25"), {error_handler});
  EXPECT_EQ(aborts(run), 25U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ErrorHandlerInTransaction, CommitsWhatTheLastAttemptAtARecoveredRecordHasSent) {
  const auto outputs = [](std::string_view bean) {
    const Played run =
        in_transactions(record_listener, 2, refused_charge("1", R"("always")"),
                        {bean, "client.max_attempts=3", "client.on_exhausted=dead-letter"});
    EXPECT_EQ(run.count(Fate::dead_lettered), 1U);
    EXPECT_EQ(run.count(Fate::charged_once), 1U);
    return run.events<event::EffectHappened>().order("1").count();
  };
  EXPECT_EQ(outputs(error_handler), 1U);
  EXPECT_EQ(outputs(after_rollback), 0U);
}

TEST(ErrorHandlerInTransaction, HasSoughtBackWhenTheContainerSeesAFence) {
  const std::string too_slow = R"({"when": {"before": "charge"}, "do": "delay", "for": "75s"})";
  EXPECT_EQ(in_transactions(record_listener, 2, too_slow, {error_handler}).outcome(), "safe");
  EXPECT_EQ(in_transactions(record_listener, 2, too_slow).outcome(), "lost-order missing-effect");
}

TEST(ErrorHandlerInTransaction, LeavesATransactionThatCannotBeginToTenAttempts) {
  const auto outcome = [](Settings settings) {
    return in_transactions(
               record_listener, 1,
               R"({"when": {"after": "fetch", "order": "1"}, "do": "outage", "service": "kafka",
                   "mode": "read-only", "for": "15m"})",
               settings)
        .outcome();
  };
  EXPECT_EQ(outcome({error_handler}), "lost-order");
  EXPECT_EQ(outcome({"client.stop_when_fenced=true"}), "lost-order");
  EXPECT_EQ(outcome({after_rollback}), "safe");
}

}  // namespace
}  // namespace idemsim::test::error_handler_in_transaction_test

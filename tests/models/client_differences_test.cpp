// Tests the rules in which the classic Java client, the KIP-848 one and librdkafka differ.
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::client_differences_test {
namespace {

Played with_a_refused_commit(std::string_view error, Settings settings) {
  return play(fmt::format(R"("client": {{"kind": "java", "commit": "sync-record"}}, "script": [
      {{"when": {{"before": "offset-commit"}}, "do": "fail", "error": "{}"}}])",
                          error),
              settings);
}

TEST(ClientDifferences, UnderKip848ARefusedCommitDoesNotCostThePartitions) {
  EXPECT_EQ(with_a_refused_commit("unknown-member-id", {}).partition_losses().count(), 1U);
  const Played run =
      with_a_refused_commit("unknown-member-id", {"consumer.group.protocol=consumer"});
  EXPECT_EQ(run.events<event::CommitFailed>().count(), 1U);
  EXPECT_EQ(run.partition_losses().count(), 0U);
}

TEST(ClientDifferences, LibrdkafkaDoesNotRejoinBecauseOfARefusedCommit) {
  EXPECT_EQ(with_a_refused_commit("rebalance-in-progress", {}).revocations().count(), 1U);
  const Played run = with_a_refused_commit("rebalance-in-progress", {"client.kind=librdkafka"});
  EXPECT_EQ(run.events<event::CommitFailed>().count(), 1U);
  EXPECT_EQ(run.revocations().count(), 0U);
}

// The consumer leaves the group when its poll interval runs out, and commits afterwards.
TEST(ClientDifferences, AnEmptyGroupAcceptsTheCommitOfAFormerKip848Member) {
  constexpr const char* slow = R"("client": {"ack_mode": "record"},
      "script": [{"when": {"after": "charge"}, "do": "delay", "for": "20s"}])";
  EXPECT_EQ(play(slow, {"consumer.max.poll.interval.ms=10000"}).outcome(), "double-charge");
  const Played run =
      play(slow, {"consumer.max.poll.interval.ms=10000", "consumer.group.protocol=consumer"});
  EXPECT_EQ(run.events<event::PollTimedOut>().count(), 1U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ClientDifferences, LibrdkafkaRepeatsASyncGroupThatGotNoAnswer) {
  constexpr const char* script = R"("script": [{"at": "2s", "do": "deploy"},
      {"when": {"after": "sync"}, "do": "reset"},
      {"when": {"before": "join", "nth": 3}, "do": "delay", "for": "1ms"}])";
  EXPECT_TRUE(play(script, {"client.kind=java"}).unfired.empty());
  EXPECT_EQ(play(script, {"client.kind=librdkafka"}).unfired, std::vector{2U});
}

TEST(ClientDifferences, LibrdkafkaWaitsLongerBeforeItReconnects) {
  constexpr const char* script = R"("client": {"kind": "java", "commit": "sync-record"}, "script": [
      {"when": {"after": "charge"}, "do": "outage", "service": "kafka", "for": "13s"}])";
  EXPECT_LT(play(script, {"client.kind=java"}).commits_of(1).time(), 16);
  EXPECT_GT(play(script, {"client.kind=librdkafka"}).commits_of(1).time(), 20);
}

Played with_librdkafka_under_kip_848(std::string_view step, Settings settings = {}) {
  return play(fmt::format(R"("client": {{"kind": "librdkafka", "commit": "sync-record"}},
      "consumer": {{"group.protocol": "consumer"}}, "script": [{}])",
                          step),
              settings);
}

TEST(ClientDifferences, LibrdkafkaSendsACommitAgainWheneverTheCoordinatorIsBack) {
  const Played run = with_librdkafka_under_kip_848(
      R"({"when": {"before": "offset-commit"}, "do": "outage", "service": "kafka", "for": "10m"})");
  EXPECT_EQ(run.events<event::SessionPresumedLost>().count(), 0U);
  EXPECT_EQ(run.events<event::CommitFailed>().count(), 0U);
  EXPECT_GT(run.commits_of(1).time(), 600);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(ClientDifferences, LibrdkafkaGivesUpACommitThatFindsNoCoordinatorForASessionTimeout) {
  constexpr const char* outage =
      R"({{"when": {{"before": "charge"}}, "do": "outage", "service": "kafka", "for": "{}"}})";
  EXPECT_EQ(with_librdkafka_under_kip_848(fmt::format(outage, "20s"))
                .events<event::CommitFailed>()
                .count(),
            0U);
  EXPECT_NEAR(
      with_librdkafka_under_kip_848(fmt::format(outage, "2m")).events<event::CommitFailed>().time(),
      46, 1);
}

TEST(ClientDifferences, UnderKip848LibrdkafkaWaitsOneHeartbeatIntervalForAReply) {
  const Played run = with_librdkafka_under_kip_848(
      R"({"when": {"before": "offset-commit"}, "do": "delay", "for": "40s"})");
  EXPECT_LT(run.commits_of(1).time(), 13);
}

TEST(ClientDifferences, ARetriedCommitOfLibrdkafkaCanMoveTheOffsetBack) {
  const Played run = play(R"("client": {"kind": "librdkafka", "commit": "async-record"},
      "workload": {"orders": [{"id": "1", "partition": 0, "at": "1s"}, {"id": "2", "partition": 0, "at": "1s"}]},
      "script": [{"when": {"before": "offset-commit"}, "do": "reset"}])",
                          {"gateway.latency=20ms"});
  EXPECT_LT(run.commits_of(2).time(), run.commits_of(1).time());
}

TEST(ClientDifferences, LibrdkafkaTakesUpToASecondToCommitAgainAfterAReset) {
  std::vector<double> times;
  for (int seed = 1; seed <= 20; ++seed) {
    const std::string setting = fmt::format("seed={}", seed);
    const Played run = play(R"("client": {"kind": "librdkafka", "commit": "async-record"},
        "script": [{"when": {"before": "offset-commit"}, "do": "reset"}])",
                            {setting});
    times.push_back(run.commits_of(1).time() - run.events<event::StepFired>().time());
  }
  EXPECT_LT(std::ranges::min(times), 0.5);
  EXPECT_GT(std::ranges::max(times), 0.8);
  EXPECT_LT(std::ranges::max(times), 1.2);
}

TEST(ClientDifferences, AfterALongPauseJavaMayHandleARecordAgainBeforeItsNextHeartbeat) {
  std::set<std::size_t> charges;
  for (int seed = 1; seed <= 20; ++seed) {
    const std::string setting = fmt::format("seed={}", seed);
    const Played run = play(R"("topics": ["payments-done"], "client": {"backoff": "200ms"},
        "producer": {"transactional.id": "payments"},
        "script": [{"when": {"before": "publish"}, "do": "pause", "for": "50s"}])",
                            {"strategy=exactly-once", setting});
    charges.insert(run.events<event::Charged>().count());
  }
  EXPECT_TRUE(charges.contains(2));
  EXPECT_TRUE(charges.contains(3));
}

TEST(ClientDifferences, LibrdkafkaCommitsAnOffsetAgainWhenItCloses) {
  const Played run = play(R"("client": {"kind": "librdkafka", "commit": "auto"},
      "script": [{"at": "20s", "do": "stop", "consumer": "A"},
      {"when": {"before": "offset-commit", "nth": 2}, "do": "fail", "error": "ILLEGAL_GENERATION"}])");
  EXPECT_LT(run.commits_of(1).time(), 7);
  EXPECT_NEAR(run.events<event::CommitFailed>().time(), 20, 0.2);
}

TEST(ClientDifferences, OnlyLibrdkafkaReconnectsToABrokerThatIsSlowerThanARequestTimeout) {
  constexpr const char* slow = R"("consumer": {"request.timeout.ms": 3000,
      "session.timeout.ms": 20000}, "script": [
      {"at": "2s", "do": "slow", "service": "kafka", "latency": "4s", "for": "1m"}])";
  const auto first_removal = [](const Played& run) {
    return run.events<event::MemberRemoved>().time();
  };
  EXPECT_LT(first_removal(play(slow, {"client.kind=java"})), 30);
  EXPECT_GT(first_removal(play(slow, {"client.kind=librdkafka"})), 30);
}

TEST(ClientDifferences, JavaClosesWithinItsRequestTimeout) {
  const Played run = play(R"("script": [{"at": "2s", "do": "stop", "consumer": "A"},
      {"when": {"before": "offset-commit", "times": "always"}, "do": "drop"}])",
                          {"client.kind=java", "consumer.request.timeout.ms=3000"});
  EXPECT_LT(run.events<event::ProcessChanged>().with(ProcessChange::stopped).time(), 9);
}

}  // namespace
}  // namespace idemsim::test::client_differences_test

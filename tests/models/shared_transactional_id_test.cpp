// Instances that have the same transaction-id-prefix.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::shared_transactional_id_test {
namespace {

constexpr std::string_view shared = "producer.shared_transactional_id=true";
constexpr std::string_view two_partitions = "topic.partitions=2";
constexpr std::string_view two_instances = "group.members=A,B";

// Groups of three orders arrive 2 s apart, for A's partition and for B's in turn.
std::string orders_in_turn(int groups) {
  std::string orders;
  for (int order = 0; order < 3 * groups; ++order) {
    orders += fmt::format(R"({}{{"id": "{}", "partition": {}, "at": "{}s"}})", order > 0 ? "," : "",
                          100 + order, order / 3 % 2, order / 3 * 2);
  }
  return R"("workload": {"orders": [)" + orders + "]}";
}

Played send_and_charge(const std::string& members, Settings settings) {
  return play_file("function handle(record) produce('out', record) charge(record) end",
                   R"("topics": ["out"], "producer": {"transactional.id": "tx"},
                      "client": {"max_attempts": "unlimited", "backoff": "200ms"}, )" +
                       members,
                   settings);
}

TEST(SharedTransactionalId, TheSecondInstanceFencesTheFirstWhichDropsItsNextPoll) {
  const Played run = send_and_charge(orders_in_turn(4), {shared, two_partitions, two_instances});
  EXPECT_EQ(run.events<event::TransactionalIdTaken>().consumer("A").count(), 1U);
  EXPECT_EQ(run.events<event::ProducerFenced>().consumer("A").count(), 3U);
  EXPECT_EQ(run.count(Fate::lost), 3U);
  EXPECT_EQ(run.outcome(), "lost-order");
}

TEST(SharedTransactionalId, APrefixForEachInstanceIsSafe) {
  const Played run = send_and_charge(orders_in_turn(4), {two_partitions, two_instances});
  EXPECT_EQ(run.events<event::TransactionalIdTaken>().count(), 0U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(SharedTransactionalId, DoesNoHarmToASingleInstanceWithSeveralConsumers) {
  const Played run = send_and_charge(
      orders_in_turn(4), {shared, two_partitions, "group.members=A", "client.concurrency=2"});
  EXPECT_EQ(run.count(Fate::charged_once), 12U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(SharedTransactionalId, TheNextProducerHasANumberOfItsOwnUntilAnInstanceRestarts) {
  const auto fences = [](const std::string& script) {
    return send_and_charge(orders_in_turn(40) + script, {shared, two_partitions, two_instances})
        .events<event::TransactionalIdTaken>()
        .count();
  };
  EXPECT_EQ(fences(""), 1U);
  EXPECT_GT(fences(R"(, "script": [{"at": "11s", "do": "stop", "consumer": "A"},
                                   {"at": "15s", "do": "start", "consumer": "A"}])"),
            1U);
}

TEST(SharedTransactionalId, ANewProducerAbortsTheOtherInstancesOpenTransaction) {
  const Played run = send_and_charge(
      orders_in_turn(2) +
          R"(, "script": [{"when": {"after": "charge"}, "do": "delay", "for": "5s"}])",
      {shared, two_partitions, two_instances});
  EXPECT_EQ(run.events<event::KafkaTransactionEnded>()
                .consumer("A")
                .with(event::KafkaTransactionEnded::How::replaced)
                .count(),
            1U);
  EXPECT_EQ(run.outcome(), "lost-order missing-effect");
}

}  // namespace
}  // namespace idemsim::test::shared_transactional_id_test

// What an operator does to the topic while its consumers are running.
#include <gmock/gmock.h>

#include "tests/support/lua.hpp"

namespace idemsim::test::topic_changes_test {
namespace {

// With two partitions, the key "1" goes to the second.
constexpr std::string_view an_order_for_a_new_partition = R"("workload": {"orders": [
    {"id": "0", "at": "1s"}, {"id": "1", "at": "70s"}]}, "script": [{"at": "1m", "do": "add-partitions"}])";

TEST(AddedPartition, IsAssignedWhenTheLeaderNextRefreshesItsMetadata) {
  const Played run = play(an_order_for_a_new_partition, {"consumer.auto.offset.reset=earliest"});
  EXPECT_EQ(run.events<event::Appended>().order("1").with(Partition{1}).count(), 1U);
  EXPECT_NEAR(run.events<event::Charged>().order("1").time(), 302, 2);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(AddedPartition, LosesItsFirstRecordsUnderKafkasDefaultOffsetReset) {
  for (const std::string_view client :
       {"client.kind=spring", "client.kind=java", "client.kind=librdkafka"})
    EXPECT_EQ(play(an_order_for_a_new_partition, {client}).outcome(), "lost-order") << client;
}

TEST(AddedPartition, IsAssignedWithTheNextHeartbeatUnderKip848) {
  const Played run = play(an_order_for_a_new_partition, {"consumer.group.protocol=consumer"});
  EXPECT_NEAR(run.events<event::Charged>().order("1").time(), 70, 1);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(RecreatedTopic, StartsAgainAtOffsetZeroAndDefeatsAKeyThatIsTheOffset) {
  constexpr std::string_view world =
      R"("charge": "database", "consumer": {"auto.offset.reset": "earliest"},
      "workload": {"orders": [{"id": "1"}, {"id": "2", "at": "2m"}]},
      "script": [{"at": "1m", "do": "recreate-topic"}])";
  const Played run = play(world, {"strategy=inbox"});
  EXPECT_EQ(run.events<event::Appended>().with(Offset{0}).count(), 2U);
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.lag, 0);
  EXPECT_EQ(play(world, {"strategy=inbox", "strategy.key=offset"}).outcome(), "lost-order");
}

TEST(RecreatedTopic, WaitsUntilNoRecordWouldBeDeletedUnread) {
  const Played run = play(R"("consumer": {"auto.offset.reset": "earliest"},
      "workload": {"count": 30, "rate": 1}, "script": [{"at": "100ms", "do": "recreate-topic"}])");
  EXPECT_GT(run.events<event::TopicRecreated>().time(), 29);
  EXPECT_EQ(run.outcome(), "safe");
}

}  // namespace
}  // namespace idemsim::test::topic_changes_test

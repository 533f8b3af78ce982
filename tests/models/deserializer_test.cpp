// Tests a malformed record that makes the deserializer throw inside poll().
#include <string>

#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::deserializer_test {
namespace {

// Orders 1 to 3 arrive together on partition 0, and order 2 is malformed. Order 4 comes later, on
// partition 1.
Played poison_record(Settings settings, const std::string& script = "") {
  return play(R"("deadline": "2m", "workload": {"orders": [
      {"id": "1", "partition": 0, "at": "1s"}, {"id": "2", "partition": 0, "at": "1s", "malformed": true},
      {"id": "3", "partition": 0, "at": "1s"}, {"id": "4", "partition": 1, "at": "5s"}]},
      "script": [)" +
                  script + "]",
              settings);
}

TEST(Deserializer, PollReturnsTheEarlierRecordsAndThenNothingFromAnyPartition) {
  for (const char* client : {"client.kind=spring", "client.kind=java"}) {
    const Played run =
        poison_record({client, "topic.partitions=2", "client.deserializer_throws=true"});
    EXPECT_EQ(run.events<event::Delivered>().count(), 1U) << client;
    EXPECT_EQ(run.commits_of(1).count(), 1U) << client;
    EXPECT_EQ(run.events<event::PollFailed>().order("2").count(), 1U) << client;
    EXPECT_EQ(run.events<event::Exhausted>().count(), 0U) << client;
    EXPECT_EQ(run.outcome(), "stall") << client;
  }
}

TEST(Deserializer, WithoutAnExceptionInPollTheErrorHandlerSkipsTheRecord) {
  const Played run = poison_record({"topic.partitions=2"});
  EXPECT_EQ(run.events<event::Exhausted>().order("2").count(), 1U);
  EXPECT_EQ(run.count(Fate::charged_once), 3U);
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Deserializer, TheConsumerStaysInItsGroupAndARebalanceFreesOnlyTheOtherPartition) {
  const Played run = poison_record({"topic.partitions=2", "client.deserializer_throws=true",
                                    "consumer.max.poll.interval.ms=10000"},
                                   R"({"at": "30s", "do": "start", "consumer": "B"})");
  EXPECT_EQ(run.events<event::MemberRemoved>().count(), 0U);
  EXPECT_GT(run.events<event::Charged>().order("4").time(), 30);
  EXPECT_EQ(run.events<event::PollFailed>().count(), 2U);
  EXPECT_EQ(run.outcome(), "stall");
}

}  // namespace
}  // namespace idemsim::test::deserializer_test

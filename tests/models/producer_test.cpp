#include <gtest/gtest.h>

#include "tests/support/play.hpp"

namespace idemsim::test::producer_test {
namespace {

constexpr std::string_view lost_reply =
    R"("script": [{"when": {"after": "produce"}, "do": "drop"}])";

TEST(Producer, PlacesAnOrderByItsKey) {
  const Played run =
      play(R"("workload": {"orders": [{"id": "x", "order_id": "123"}]})", {"topic.partitions=12"});
  EXPECT_EQ(run.events<event::Appended>().with(Partition{5}).with(Offset{0}).count(), 1U);
}

TEST(Producer, ARetryAfterALostReplyIsAppendedOnlyWithoutIdempotence) {
  EXPECT_EQ(play(lost_reply).events<event::Appended>().order("1").count(), 1U);
  const Played plain = play(lost_reply, {"producer.enable.idempotence=false"});
  EXPECT_NEAR(plain.events<event::Appended>().order("1").time(1), 31.1, 0.1);
  EXPECT_EQ(plain.outcome(), "double-charge");
}

TEST(Producer, OutlastsAShortOutageAndKeepsOrder) {
  const Played run = play(
      R"("workload": {"count": 3, "rate": 1}, "script": [{"at": "0s", "do": "outage", "service": "kafka", "for": "1m"}])");
  EXPECT_EQ(run.events<event::Appended>().order("3").with(Partition{0}).with(Offset{2}).count(),
            1U);
  EXPECT_EQ(run.count(Fate::charged_once), 3U);
}

TEST(Producer, AnOrderThatItGivesUpIsNotJudged) {
  const Played run = play(
      R"("script": [{"at": "0s", "do": "outage", "service": "kafka", "mode": "read-only", "for": "5m"}])");
  EXPECT_EQ(run.events<event::SendAbandoned>().order("1").time(), 121);
  EXPECT_EQ(run.orders, 0U);
  EXPECT_EQ(run.unsent, 1U);
}

}  // namespace
}  // namespace idemsim::test::producer_test

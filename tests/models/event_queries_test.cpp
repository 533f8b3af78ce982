// Tests the event queries that the other tests of the models rely on.
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

#include "tests/support/events.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::event_queries_test {
namespace {

TEST(EventQueries, EachFilterLeavesOutTheEventsThatDoNotMatch) {
  const Played run =
      play(batch_of(3), {"group.members=A,B", "strategy=gateway-key", "strategy.key=order-id"});
  const auto deliveries = run.events<event::Delivered>();
  EXPECT_EQ(deliveries.count(), 3U);
  EXPECT_EQ(deliveries.consumer("A").count(), 3U);
  EXPECT_EQ(deliveries.consumer("B").count(), 0U);
  EXPECT_EQ(deliveries.order("2").times(), std::vector{deliveries.times().at(1)});
  EXPECT_EQ(deliveries.with(Offset{2}).time(), deliveries.time(2));
  EXPECT_EQ(run.events<event::CallEnded>().key("3").count(), 1U);
}

TEST(EventQueries, AnUnknownNameOrAMissingEventThrows) {
  const Played run = play("");
  const auto deliveries = run.events<event::Delivered>();
  EXPECT_THROW(deliveries.consumer("Z"), std::invalid_argument);
  EXPECT_THROW(deliveries.order("2"), std::invalid_argument);
  EXPECT_THROW(deliveries.time(1), std::runtime_error);
}

}  // namespace
}  // namespace idemsim::test::event_queries_test

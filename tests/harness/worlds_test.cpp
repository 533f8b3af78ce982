// The files of the worlds that `verify` searches.
#include "harness/search/worlds.hpp"

#include <set>

#include <gtest/gtest.h>

#include "harness/search/fault_set.hpp"

namespace idemsim::test::worlds_test {
namespace {

// Equal findings are told from the earliest pass, so no two passes may tie.
TEST(Worlds, EveryPassHasATurnOfItsOwnAndOneOrderComesFirst) {
  std::set<int> turns;
  for (const harness::SearchWorld& world : harness::all_worlds()) {
    for (const harness::WorldPass& pass : world.passes)
      EXPECT_TRUE(turns.insert(pass.turn).second) << world.name();
  }
  EXPECT_EQ(harness::all_worlds().size(), harness::world_files().size());
  EXPECT_EQ(harness::all_worlds().front().name(), "one-order");
}

TEST(Worlds, OneWhoseOwnStepIsRuledOutIsLeftOut) {
  const harness::FaultSet crashes = harness::read_faults(harness::flag_value("crash", ""));
  EXPECT_TRUE(harness::world_named("declined-card").has_only(crashes));
  EXPECT_FALSE(harness::world_named("resent-event").has_only(crashes));
  EXPECT_TRUE(harness::world_named("resent-event").has_only(harness::default_faults()));
}

}  // namespace
}  // namespace idemsim::test::worlds_test

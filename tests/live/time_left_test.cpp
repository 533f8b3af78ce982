#include "studies/service/time_left.hpp"

#include <gtest/gtest.h>

namespace idemsim::test::time_left_test {
namespace {

using namespace std::chrono_literals;

live::PlannedCase case_with(harness::Action action, Duration length) {
  return {.script = {{.when = harness::Trigger{.operation = Operation::charge},
                      .action = action,
                      .duration = length}}};
}

TEST(TimeLeft, ManyCheapCasesDoNotMakeTheCostlyOnesLookCheap) {
  studies::TimeLeft time_left;
  for (int number = 0; number < 100; ++number)
    time_left.on_played(case_with(harness::Action::reset, 0s));
  const Duration crash = studies::TimeLeft::usual_length_of(case_with(harness::Action::crash, 0s));
  EXPECT_GT(time_left.estimate(20s, 10 * crash), 40s);
  // This service takes three times as long as usual.
  EXPECT_GT(time_left.estimate(60s, 10 * crash), 80s);
}

}  // namespace
}  // namespace idemsim::test::time_left_test

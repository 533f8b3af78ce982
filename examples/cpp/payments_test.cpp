#include "payments.hpp"

#include <gmock/gmock.h>
#include <idemsim/testing.hpp>
#include <idemsim/verify.hpp>
#include <rapidcheck/gtest.h>

namespace {

using idemsim::Scenario;

TEST(Payments, AReceiptAloneDoesNotSurviveACrashAfterTheCharge) {
  const auto report =
      Scenario::load("crash-after-charge").with_handler("mine", payments::check_then_charge).run();
  EXPECT_THAT(report.violations, testing::ElementsAre(idemsim::Violation::double_charge));
}

TEST(Payments, AnIdempotencyKeySurvivesACrashAfterTheCharge) {
  EXPECT_THAT(Scenario::load("crash-after-charge").with_handler("mine", payments::charge_with_key),
              idemsim::is_safe());
}

TEST(Payments, VerifyFindsTheBugsWithNoScenarioGiven) {
  // Leave out the options to search every fault, which takes longer.
  const idemsim::VerifyOptions short_crashes{
      .faults = "crash", .longest = std::chrono::minutes(1), .find_fixes = false};
  const auto report = idemsim::verify("mine", payments::check_then_charge, short_crashes);
  ASSERT_EQ(report.verdict, idemsim::Verdict::violated);
  for (const auto& finding : report.findings)
    EXPECT_THAT(finding.scenario.run().violations, testing::Contains(finding.violation));
}

// The gateway forgets a key after a day, so no fault here lasts more than ten minutes.
RC_GTEST_PROP(Payments, AKeySurvivesCrashesPausesAndLostMessages, ()) {
  const auto world = Scenario::load("baseline").with_handler("mine", payments::charge_with_key);
  const idemsim::Faults faults{"crash,pause,drop", std::chrono::minutes(10)};
  idemsim::assert_that(*idemsim::gen::scenarios(world, faults), idemsim::is_safe());
}

}  // namespace

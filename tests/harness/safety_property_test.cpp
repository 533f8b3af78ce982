#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/support/generators.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::safety_property_test {
namespace {

void charges_once_and_loses_nothing(const std::string& strategy, const std::string& charge,
                                    bool days) {
  const std::string text = arbitrary_scenario(strategy, charge, {.fair = true, .days = days});
  RC_LOG() << text << '\n';
  const harness::RunResult result =
      harness::SimulatedExecutor().run(harness::ScenarioFile(text, "generated").read());

  RC_ASSERT(result.count(Fate::double_charged) == 0U);
  RC_ASSERT(result.count(Fate::lost) == 0U);
  // Neither of those says anything of a run that got nowhere.
  RC_ASSERT(result.ending == harness::Ending::drained);
  RC_ASSERT(result.count(Fate::charged_once) == result.orders);
  RC_CLASSIFY(result.redeliveries > 0, "met a redelivery");
}

RC_GTEST_PROP(Safety, InboxWithADatabaseCharge, ()) {
  charges_once_and_loses_nothing("inbox", "database", true);
}

RC_GTEST_PROP(Safety, UniqueKeyWithADatabaseCharge, ()) {
  charges_once_and_loses_nothing("db-unique-key", "database", true);
}

RC_GTEST_PROP(Safety, InboxWithAGatewayKeyWithinItsRetention, ()) {
  charges_once_and_loses_nothing("inbox-gateway-key", "gateway", false);
}

std::string failure_of(const std::string& strategy, const std::string& charge) {
  testing::internal::CaptureStderr();
  const bool held = rc::check([&] { charges_once_and_loses_nothing(strategy, charge, false); });
  const std::string report = testing::internal::GetCapturedStderr();
  return held ? "" : report;
}

TEST(Safety, ThePropertyFailsWithNoGuard) {
  EXPECT_NE(failure_of("none", "gateway").find("Fate::double_charged"), std::string::npos);
  EXPECT_NE(failure_of("none", "database").find("Fate::double_charged"), std::string::npos);
}

TEST(Safety, ThePropertyFailsForAUniqueKeyWithAGatewayCharge) {
  EXPECT_NE(failure_of("db-unique-key", "gateway").find("Fate::double_charged"), std::string::npos);
}

TEST(Safety, ThePropertyFailsForAClaimThatIsNeverReleased) {
  EXPECT_NE(failure_of("redis-setnx-no-release", "gateway"), "");
}

}  // namespace
}  // namespace idemsim::test::safety_property_test

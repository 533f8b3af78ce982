// idemsim/verify.hpp, as a user's test calls it.
#include <gmock/gmock.h>

#include "idemsim/verify.hpp"

namespace idemsim::test::verify_library_test {
namespace {

using testing::Contains;
using testing::HasSubstr;

Task<Outcome> just_charge(Services& io, const Record& record) {
  const auto charged = co_await io.charge(record);
  if (!charged && charged.error().kind != ErrorKind::declined) co_return charged.error();
  co_return Ack{};
}

VerifyOptions short_crashes() {
  return {.faults = "crash", .longest = std::chrono::minutes(1), .find_fixes = false, .jobs = 2};
}

TEST(VerifyLibrary, AFindingReplaysWithTheHandler) {
  const VerifyReport report = verify("mine", just_charge, short_crashes());
  EXPECT_EQ(report.verdict, Verdict::violated);
  EXPECT_TRUE(report.complete);
  ASSERT_FALSE(report.findings.empty());
  for (const VerifyReport::Finding& finding : report.findings) {
    EXPECT_EQ(finding.cause, VerifyReport::Cause::handler);
    EXPECT_THAT(finding.scenario.run().violations, Contains(finding.violation));
    EXPECT_THAT(finding.scenario.story(), HasSubstr("Strategy    mine"));
  }
}

TEST(VerifyLibrary, TakesAStrategyByNameWithSettings) {
  VerifyOptions options = short_crashes();
  options.settings = {"charge=database"};
  const VerifyReport report = verify("inbox", options);
  EXPECT_EQ(report.verdict, Verdict::safe) << report.summary;
  EXPECT_FALSE(report.assumptions.empty());
}

TEST(VerifyLibrary, RefusesBadInput) {
  EXPECT_THROW(verify("mine", Handler()), std::runtime_error);
  EXPECT_THROW(verify("no-such-strategy"), std::runtime_error);
  EXPECT_THROW(verify("inbox", VerifyOptions{.config = "missing.yml"}), std::runtime_error);
  EXPECT_THROW(verify("inbox", VerifyOptions{.jobs = 0}), std::runtime_error);
}

}  // namespace
}  // namespace idemsim::test::verify_library_test

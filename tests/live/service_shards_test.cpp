// Joining the shards of a real service's search, which needs no server.
#include <gmock/gmock.h>

#include "base/input_error.hpp"
#include "harness/search/fault_set.hpp"
#include "reports/data/stored_service.hpp"

namespace idemsim::test::service_shards_test {
namespace {

using Status = studies::AccountedCall::Status;
using testing::ElementsAre;
using testing::HasSubstr;

// It has struck the call `own`, and has left the call `other` to another shard.
reports::ServiceShard shard_of(const std::string& own, const std::string& other) {
  const reports::ServiceShard shard{
      .service = {"pay"},
      .coverage = {.cases = {{"one-order", 3}},
                   .bound = {.faults = harness::read_faults(harness::flag_value("crash", "")),
                             .most_at_once = 1},
                   .calls = {{Service::redis, own, "", 3, Status::struck, 1},
                             {Service::redis, other, "", 3, Status::not_covered}},
                   .own_cases = {own},
                   .cases_left_to_others = {other}},
      .code = {{"pay.jar", "1"}}};
  return reports::decode<reports::ServiceShard>(reports::encode(shard));
}

class ServiceShards : public testing::Test {
 protected:
  reports::VerifyDocument merged() const { return reports::document_of(shards); }

  std::vector<reports::ServiceShard> shards{shard_of("GET", "SET"), shard_of("SET", "GET")};
};

TEST_F(ServiceShards, AreSafeOnlyTogether) {
  EXPECT_EQ(merged().result.verdict, Verdict::safe);
  EXPECT_EQ(merged().result.runs, 6U);
  shards.pop_back();
  EXPECT_EQ(merged().result.verdict, Verdict::inconclusive);
}

TEST_F(ServiceShards, ACaseThatOneLeftAndNoOtherPlannedIsNotCovered) {
  shards[0].coverage.cases_left_to_others.insert("a fault at a call that only this shard saw");
  EXPECT_THAT(merged().result.not_covered, ElementsAre(HasSubstr("1 case that was left")));
}

TEST_F(ServiceShards, ARuleOfOneDoesNotExcuseACallThatAnotherLeftUncovered) {
  for (const std::size_t excused : {0, 1}) {
    shards[excused].coverage.calls.push_back(
        {Service::redis, "DEL", "", 1, Status::left_out, 0, {"a rule"}});
    shards[1 - excused].coverage.calls.push_back(
        {Service::redis, "DEL", "", 1, Status::not_covered});
    EXPECT_THAT(merged().result.not_covered, ElementsAre("this call got no fault: DEL"));
    for (reports::ServiceShard& shard : shards) shard.coverage.calls.pop_back();
  }
}

TEST_F(ServiceShards, TheSameFindingOfTwoIsToldOnce) {
  const reports::VerifyDocument::Finding finding{.violation = Violation::stall};
  shards[0].findings = {{"failed call", finding}};
  shards[1].findings = {{"failed call", finding}, {"declined-card", finding}};
  EXPECT_EQ(merged().findings.size(), 2U);
  EXPECT_THAT(merged().result.violations, ElementsAre(Violation::stall));
}

TEST_F(ServiceShards, OneMistakeOnOneLineIsOneFinding) {
  reports::VerifyDocument::Finding finding{
      .line = 42, .file = "Listener.java", .fix = studies::Fix{"Add a key."}};
  shards[0].findings = {{"crash", finding}, {"failed call", finding}};
  finding.line = 43;
  shards[1].findings = {{"rewind", finding}};
  ASSERT_EQ(merged().findings.size(), 2U);
  EXPECT_EQ(merged().findings[0].other_ways.size(), 1U);

  shards[0].findings[1].second.fix->evidence = "This alone is not enough.";
  EXPECT_EQ(merged().findings.size(), 3U);
}

TEST_F(ServiceShards, ALineIsUnreachedOnlyIfEveryShardSaysSo) {
  shards[0].coverage.unreached_lines = {{"Listener.java", 7}, {"Listener.java", 9}};
  shards[1].coverage.unreached_lines = {{"Charges.java", 7}, {"Listener.java", 9}};
  shards[1] = reports::decode<reports::ServiceShard>(reports::encode(shards[1]));
  EXPECT_THAT(merged().result.unreached_lines, ElementsAre(SourceLine{"Listener.java", 9}));
  shards.pop_back();
  EXPECT_THAT(merged().result.unreached_lines, testing::IsEmpty());
}

TEST_F(ServiceShards, OfDifferentCodeAreRefused) {
  shards[1].code["pay.jar"] = "2";
  EXPECT_THAT([this] { merged(); },
              testing::ThrowsMessage<InputError>(HasSubstr("different versions of pay.jar")));
}

}  // namespace
}  // namespace idemsim::test::service_shards_test

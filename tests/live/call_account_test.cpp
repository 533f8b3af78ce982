// What the result of a search says about each call, about its bound, and about a missed fault.
#include "studies/service/call_account.hpp"

#include <gmock/gmock.h>

#include "reports/data/stored_service.hpp"
#include "reports/data/verify_json.hpp"
#include "reports/documents/service_document.hpp"
#include "reports/text/verify_text.hpp"
#include "studies/service/case_planner.hpp"
#include "studies/service/service_search.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::call_account_test {
namespace {

using namespace std::chrono_literals;
using live::Exemption;
using Status = studies::AccountedCall::Status;
using testing::ElementsAre;

harness::FaultSet faults(const std::string& list) {
  return harness::read_faults(harness::flag_value(list, ""));
}

class CallAccounting : public testing::Test {
 protected:
  /// The points before and after a statement of the order.
  std::vector<live::SeenPoint> statement(const std::string& sql, bool follows_a_fault = false) {
    const live::CallKey key = log.add(Service::database, sql);
    log.require_a_fault(key);
    std::vector<live::SeenPoint> points;
    for (const sim::Phase phase : {sim::Phase::before, sim::Phase::after}) {
      points.push_back(
          {.trigger = {.phase = phase, .operation = Operation::db_update, .order = PaymentId{0}},
           .place = key,
           .call = sql,
           .follows_a_fault = follows_a_fault,
           .key = key});
    }
    return points;
  }
  void play(const std::vector<live::PlannedCase>& cases) {
    for (const live::PlannedCase& planned : cases)
      account.on_played({.struck_calls = {planned.targets.back().key}});
  }
  std::vector<Status> statuses() const {
    std::vector<Status> all;
    for (const studies::AccountedCall& call : account.calls()) all.push_back(call.status);
    return all;
  }

  live::CallLog log;
  studies::CallAccount account{log};
  harness::Scenario world = studies::world_file().read({});
  studies::FaultMenu menu{world, faults("reset"), {.pauses = {1s}}};
  studies::CasePlanner planner{menu, account, std::nullopt};
};

TEST_F(CallAccounting, ACallIsNotCoveredUntilAFaultHasStruckIt) {
  const auto cases = planner.first_cases({.points = statement("UPDATE a")});
  statement("UPDATE by a job that no case has seen");
  log.exempt(log.add(Service::database, "BEGIN"), Exemption::transaction_set_up);
  EXPECT_THAT(statuses(), ElementsAre(Status::not_covered, Status::not_covered, Status::left_out));
  play(cases);
  EXPECT_THAT(statuses(), ElementsAre(Status::struck, Status::not_covered, Status::left_out));
  EXPECT_TRUE(account.has_an_unplanned_call());
}

TEST_F(CallAccounting, OneRunThatNeedsAFaultOutweighsAnyThatAreExempt) {
  log.exempt(log.add(Service::database, "UPDATE a"), Exemption::empty_poll);
  statement("UPDATE a");
  EXPECT_THAT(statuses(), ElementsAre(Status::not_covered));
}

TEST_F(CallAccounting, ACallThatOnlyTheFirstOrderMakesIsStruckOnNewInstances) {
  const auto cases = planner.first_cases(
      {.points = statement("UPDATE a"), .points_of_the_first_order = statement("UPDATE cache")});
  EXPECT_EQ(cases.back().targets.back().call, "UPDATE cache");
  EXPECT_TRUE(cases.back().needs_new_instances);
}

TEST_F(CallAccounting, ACallAfterOneFaultGetsASecondAndOneAfterTwoIsLeftOutByName) {
  const auto singles = planner.first_cases({.points = statement("UPDATE a")});
  const auto pairs = planner.cases_after(singles.front(), {.points = statement("UPDATE b", true)});
  ASSERT_EQ(pairs.size(), 1U);
  EXPECT_EQ(pairs.front().script.size(), 2U);
  EXPECT_TRUE(planner.cases_after(pairs.front(), {.points = statement("UPDATE c", true)}).empty());
  EXPECT_THAT(account.calls().back().rules, ElementsAre(testing::HasSubstr("all the faults")));
}

TEST_F(CallAccounting, AFaultThatDidNotStrikeSaysWhy) {
  const live::PlannedCase planned = menu.single_faults(statement("UPDATE a")).front();
  live::PlayedCase played{.points = statement("UPDATE b")};
  EXPECT_TRUE(has(live::summary_of(planned, played, 6s).miss, "it struck UPDATE b"));
  played.state.result.unfired = {0};
  EXPECT_TRUE(has(live::summary_of(planned, played, 6s).miss, "did not make that call again"));
}

TEST_F(CallAccounting, AResumedSearchKnowsTheCallsOfTheEarlierOne) {
  live::CaseSummary summary{.points = statement("UPDATE a", true)};
  summary.calls = log.all();
  live::CallLog resumed;
  resumed.merge(reports::decode<live::CaseSummary>(reports::encode(summary)).calls);
  EXPECT_EQ(studies::CallAccount(resumed).calls().at(0).status, Status::not_covered);
}

TEST(ServiceReport, SafeStatesOnlyWhatWasPlayed) {
  studies::ServiceResult found;
  found.coverage = {.cases = {{"one-order", 8}},
                    .bound = {.faults = faults("pause"), .most_at_once = 1, .longest = 26s},
                    .calls = {{Service::redis, "GET done:#", "", 9, Status::struck, 2}}};
  const reports::VerifyDocument document = reports::document_of({"pay"}, found, {});
  EXPECT_TRUE(document.result.summary.ends_with(
      "under one fault at a time (pause) of up to 26s, on one valid order."))
      << document.result.summary;
  EXPECT_TRUE(has(reports::verify_text(document), "redis: GET done:# (seen 9 times, 2 faults)"));
  EXPECT_EQ(reports::Json::parse(reports::verify_json(document))["calls"][0]["status"], "struck");

  found.coverage.bound = {};
  EXPECT_EQ(reports::document_of({"pay"}, found, {}).result.verdict, Verdict::inconclusive);
}

TEST(ServiceReport, TellsTheStoryOfEveryFinding) {
  reports::VerifyDocument document{
      .result = {.verdict = Verdict::violated, .on_real_servers = true}};
  for (int number = 1; number <= 5; ++number)
    document.findings.push_back({.timeline = "story " + std::to_string(number)});
  EXPECT_TRUE(has(reports::verify_text(document), "story 5"));
}

}  // namespace
}  // namespace idemsim::test::call_account_test

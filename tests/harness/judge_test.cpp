// The judge on plain facts, as a run on real servers gives them.
#include "harness/engine/judge/judge.hpp"

#include <gmock/gmock.h>

namespace idemsim::test::judge_test {
namespace {

using harness::Ending;
using testing::ElementsAre;
using testing::IsEmpty;

class Judge : public testing::Test {
 protected:
  harness::RunResult verdict_if(bool is_committed, Ending ending) {
    facts.records = {harness::state_of_a_record(is_committed, ending)};
    return harness::judge(facts, {.ending = ending});
  }

  harness::Scenario scenario{.workload = {.count = 1}};
  std::vector<Ledger::Account> accounts{{}};
  harness::Facts facts{scenario, accounts};
};

TEST_F(Judge, AnUnchargedOrderIsLostOnlyOnceTheGroupHasPassedIt) {
  EXPECT_THAT(verdict_if(false, Ending::drained).violations(), ElementsAre(Violation::lost_order));
  EXPECT_THAT(verdict_if(false, Ending::deadline).violations(), ElementsAre(Violation::stall));
  EXPECT_EQ(verdict_if(true, Ending::interrupted).verdict, Verdict::inconclusive);
}

TEST_F(Judge, AnOptionalChargeIsNotMissed) {
  facts.charge_is_optional = true;
  const harness::RunResult result = verdict_if(true, Ending::drained);
  EXPECT_THAT(result.violations(), IsEmpty());
  EXPECT_EQ(result.count(harness::Fate::lost), 0U);
}

TEST_F(Judge, ARunThatWasCutShortShowsARepeatButNoLack) {
  accounts[0].charges = 1;
  facts.wrong_effects[PaymentId{0}] = {.repeated = {"email"}, .missing = {"receipt"}};
  EXPECT_THAT(verdict_if(true, Ending::interrupted).violations(),
              ElementsAre(Violation::repeated_effect));
  EXPECT_THAT(verdict_if(true, Ending::drained).find(Violation::missing_effect)->subjects,
              ElementsAre("receipt"));
}

}  // namespace
}  // namespace idemsim::test::judge_test

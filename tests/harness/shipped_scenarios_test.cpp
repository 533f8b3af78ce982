#include <filesystem>
#include <map>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "studies/check.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::shipped_scenarios_test {
namespace {

using harness::ScenarioFile;

TEST(ShippedScenarios, EachExpectsSomethingOfEveryStrategyAndGetsItUnderSeveralSeeds) {
  const auto files = ScenarioFile::built_in();
  std::vector<std::string> warnings;
  for (const char* seed : {"seed=1", "seed=2", "seed=3"}) {
    const auto checks =
        studies::check(files, {.overrides = {harness::parse_override(seed)}}, warnings);
    EXPECT_EQ(checks.size(), files.size() * strategies::catalogue().size());
    for (const auto& check : checks)
      EXPECT_TRUE(check.passed()) << check.source << ' ' << check.strategy << ' ' << seed;
  }
  EXPECT_TRUE(warnings.empty());
}

TEST(ShippedScenarios, EveryFileInTheFolderIsBuiltInAndDescribed) {
  const auto on_disk =
      ScenarioFile::load_all(std::vector<std::string>{IDEMSIM_SOURCE_DIR "/scenarios"});
  std::size_t built_in = ScenarioFile::built_in().size();
  for (const auto collection : ScenarioFile::collections)
    built_in += ScenarioFile::built_in(collection).size();
  EXPECT_EQ(on_disk.size(), built_in);
  for (const ScenarioFile& file : on_disk) {
    const harness::Scenario scenario = file.read();
    EXPECT_EQ(std::filesystem::path(file.source()).stem(), scenario.name);
    EXPECT_EQ(ScenarioFile::load(scenario.name).read().description, scenario.description);
    EXPECT_FALSE(scenario.description.empty());
  }
}

// The files' own expectations are for a gateway charge. Here a letter stands for each strategy in
// the catalogue's order, and then for safe-gateway-charge and safe-database-charge: Double charge,
// Lost order, Stall, or "." for safe.
TEST(ShippedScenarios, GiveTheReasonedVerdictsWithADatabaseCharge) {
  const std::map<std::string, std::string> expected{
      {"baseline", ".................."},
      {"scale-out-before-commit", "D........D........"},
      {"scale-out-with-defaults", ".................."},
      // A key that is written outside the charge's transaction outlives its rollback.
      {"crash-after-charge", "D.L....LLD.D.DD.D."},
      {"crash-before-charge", "..LLLLLLL........."},
      {"commit-timeout", "D........D........"},
      // Without the gateway's key, a PENDING row keeps nobody out.
      {"slow-batch", "D........D.D.D..D."},
      {"zombie-consumer", "D........D.D.D..D."},
      {"gateway-timeout", "D.LD.DD..D.D.DD.D."},
      {"redis-outage", "D..LL.D..D...L...."},
      {"redis-data-loss", "D..DDDD..D...D...."},
      {"ttl-expiry", "D..DDDD..D...D...."},
      {"manual-replay", "D...D....D........"},
      {"producer-resend", "D.D.D....D........"},
      {"poison-pill", "SSSSSSSSSSSSSSSSSS"},
  };
  const auto comparison = nlohmann::json::parse(
      idemsim({"compare", "--set", "charge=database", "--format", "json"}).out);
  std::map<std::string, std::string> got;
  for (const auto& cell : comparison["cells"]) {
    std::string& row = got[cell["scenario"]];
    if (cell["verdict"] == "safe") row += '.';
    for (const auto& violation : cell["violations"])
      row += static_cast<char>(std::toupper(violation.get<std::string>().front()));
  }
  EXPECT_EQ(got, expected);
}

TEST(ShippedScenarios, TheFamousStoryMovesPartitionOneFromAToB) {
  const Played run = play_built_in("scale-out-before-commit");
  const double moved = run.events<event::PartitionMoved>()
                           .with(Partition{1})
                           .consumer(&event::PartitionMoved::from, "A")
                           .consumer(&event::PartitionMoved::to, "B")
                           .time();
  EXPECT_EQ(run.scenario.workload[run.scenario.workload.find("123").value()].amount, Cents{4999});
  EXPECT_LT(
      run.events<event::Charged>().order("123").consumer("A").with(&event::Charged::nth, 1).time(),
      moved);
  EXPECT_LT(moved, run.repeated_charges().order("123").consumer("B").time());
  EXPECT_EQ(play_built_in("scale-out-before-commit", {"client.commit_on_revoke=true"}).outcome(),
            "safe");
}

TEST(ShippedScenarios, WithDefaultsTheCommitLandsInTheMiddleOfARealRebalance) {
  const Played run = play_built_in("scale-out-with-defaults");
  const double committed = run.commits_of(1).consumer("A").with(Partition{2}).time();
  EXPECT_LT(run.events<event::RebalanceBegan>().time(), committed);
  EXPECT_LT(committed, run.events<event::PartitionMoved>()
                           .with(Partition{2})
                           .consumer(&event::PartitionMoved::from, "A")
                           .consumer(&event::PartitionMoved::to, "B")
                           .time());
  EXPECT_EQ(run.rebalances, 1U);
}

TEST(ShippedScenarios, TheOrderThatSetnxLosesLeavesNoLag) {
  const Played run = play_built_in("crash-before-charge");
  EXPECT_EQ(run.outcome(), "lost-order");
  EXPECT_EQ(run.lag, 0);
}

TEST(ShippedScenarios, ThePoisonPillsRemedyWorks) {
  const Played run =
      play_built_in("poison-pill", {"client.max_attempts=3", "client.on_exhausted=dead-letter"});
  EXPECT_EQ(run.outcome(), "safe");
  EXPECT_EQ(run.count(Fate::charged_once), 2U);
}

}  // namespace
}  // namespace idemsim::test::shipped_scenarios_test

// Holds what the pages say against the runs that they are about.
#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/format/scenario/scenario_file.hpp"
#include "studies/lessons/lessons.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/pages.hpp"

namespace idemsim::test::page_facts_test {
namespace {

using Json = nlohmann::json;
using PageFacts = InFolder;
using Words = std::vector<std::string>;

std::string page_of(Words command) {
  command.insert(command.end(), {"--format", "html"});
  const Output output = idemsim(command);
  EXPECT_NE(output.code, 2) << output.err;
  return output.out;
}

Json story_of(const Words& command) { return stories_in(page_of(command)).at(0); }

// The texts between each `from` and the next `to`.
Words parts_between(const std::string& page, const std::string& from, const std::string& to) {
  Words parts;
  for (std::size_t at = page.find(from); at != std::string::npos; at = page.find(from, at)) {
    at += from.size();
    parts.push_back(page.substr(at, page.find(to, at) - at));
  }
  return parts;
}

std::string unescaped(const std::string& attribute) {
  return boost::replace_all_copy(boost::replace_all_copy(attribute, "&quot;", "\""), "&apos;", "'");
}

std::string decisive_step_of(const Json& story) {
  for (const Json& step : story["steps"]) {
    if (step.contains("matters"))
      return step["text"].get<std::string>() + ": " + step.value("note", "");
  }
  return "";
}

TEST_F(PageFacts, ADeadLetteredOrderIsNeverCharged) {
  EXPECT_TRUE(has(idemsim({"learn", "7", "--answers", "d,c"}).out, "You predicted 2 of 2"));
  harness::RunResult lost_and_stuck{.findings = {{.violation = Violation::stall}}, .orders = 2};
  lost_and_stuck.fates.at(index(harness::Fate::lost)) = 1;
  EXPECT_THROW(studies::right_prediction(lost_and_stuck), std::logic_error);
}

TEST_F(PageFacts, ALessonsDiagramsShowWhatItsTextSpeaksOf) {
  idemsim({"learn", "--out", folder / "lessons.html"});
  std::map<std::string, Json> stories;
  for (const Json& story : stories_in(contents_of(folder / "lessons.html")))
    stories[story["id"]] = story;
  const std::string rolled_back = stories.at("3.1/123")["steps"].dump();
  EXPECT_LT(rolled_back.find("charge: ok"), rolled_back.find("rolls back"));
  EXPECT_TRUE(has(stories.at("5.2/123").dump(), "whose TTL has run out"));
  EXPECT_FALSE(has(stories.at("5.1/1").dump(), "whose TTL has run out"));
  EXPECT_TRUE(has(stories.at("6.2/123").dump(), "the key is already there"));
  EXPECT_TRUE(has(stories.at("7.1/124").dump(), "stores order 124"));
  EXPECT_TRUE(has(stories.at("7.1/123")["states"].back().dump(), "committed 1, end 3"));
}

TEST_F(PageFacts, AConsumerOwnsItsPartitionUntilItGivesItUp) {
  for (const char* assignor : {"range", "cooperative-sticky"}) {
    const Json story =
        story_of({"run", "scale-out-before-commit", "--set",
                  std::string("consumer.partition.assignment.strategy=") + assignor});
    std::size_t acknowledgements = 0;
    for (const Json& step : story["steps"]) {
      if (!step["text"].get<std::string>().starts_with("acknowledges")) continue;
      ++acknowledgements;
      const std::string owner = story["states"][step["state"].get<std::size_t>()][1][0];
      EXPECT_THAT(owner, testing::StartsWith("partition 1: " + step["actor"].get<std::string>()));
    }
    EXPECT_GT(acknowledgements, 0U);
  }
  EXPECT_TRUE(
      has(story_of({"run", "zombie-consumer"})["states"].dump(), "but A has not given it up"));
}

TEST_F(PageFacts, ASecondServicesCommitShowsInItsOwnTopic) {
  const Json story = story_of({"run", "aborted-record-is-read"});
  std::size_t commits = 0;
  for (const Json& step : story["steps"]) {
    const std::string actor = step.value("actor", "");
    if (step["kind"] != "commit" || !actor.starts_with("billing")) continue;
    ++commits;
    const std::string offset = parts_between(step["text"], "commits offset ", " ").at(0);
    const Json& state = story["states"][step["state"].get<std::size_t>()];
    EXPECT_THAT(state[0][0], testing::StartsWith("orders, partition"));
    EXPECT_THAT(state[0][1], testing::AllOf(testing::StartsWith("payments, partition"),
                                            testing::EndsWith(": committed " + offset)));
    EXPECT_THAT(state[1][1], testing::EndsWith(": " + actor));
  }
  EXPECT_EQ(commits, 2U);
}

TEST_F(PageFacts, AReportStatesTheSettingsThatItsSearchesHad) {
  const Words compare{"compare", "baseline", "--strategy", "none", "--set", "charge=gateway"};
  EXPECT_TRUE(has(page_of(compare), "retried without limit"));
  Words limited = compare;
  limited.insert(limited.end(), {"--set", "client.max_attempts=3"});
  const std::string page = page_of(limited);
  EXPECT_THAT(parts_between(page, "id=\"window-settings\">", "</p>"),
              testing::ElementsAre(testing::HasSubstr("is tried 3 times")));
  EXPECT_FALSE(has(page, "without limit"));
}

TEST_F(PageFacts, ParkingAnOrderIsNeitherAPlainOkNorTheFirstFix) {
  const Words compare{"compare",    "crash-before-charge",
                      "--set",      "charge=gateway",
                      "--strategy", "redis-setnx,claim-and-park,gateway-key"};
  const std::string text = idemsim(compare).out;
  EXPECT_TRUE(has(text, "LST prk ok"));
  EXPECT_TRUE(has(text, "Best: gateway-key was"));
  EXPECT_TRUE(has(stories_in(page_of(compare)).at(0)["fix"]["description"], "Under gateway-key"));
}

TEST_F(PageFacts, ACommandLeavesOutTheDefaultsThatItsHandlerReplaces) {
  const std::string handler = write("mine.lua", R"(settings{client = {max_attempts = 20}}
    function handle(record)
      if record.attempt < 15 then redis.get("a") error("not yet") end
      charge(record)
    end)");
  const Json story = story_of({"run", "baseline", "--strategy", handler, "--config",
                               write("application.yml", "spring.kafka.consumer.group-id: pay")});
  EXPECT_THAT(story["summary"], testing::StartsWith("SAFE"));
  EXPECT_EQ(replay(story["command"]).code, 0);
}

TEST_F(PageFacts, TheCodeOfAFixKeepsItsLines) {
  const std::string page =
      page_of({"verify", write("mine.lua", "function handle(record) charge(record) end"), "--set",
               "charge=database", "--faults", "outage:database", "--max-duration", "1m"});
  EXPECT_TRUE(has(page, "@Bean&#10;DefaultErrorHandler"));
}

TEST_F(PageFacts, ChangedSettingsStandAtTheTop) {
  const std::string config = write("application.yml", "spring.kafka.consumer.max-poll-records: 7");
  for (const Words& command : {Words{"run", "baseline"}, Words{"explain", "baseline"},
                               Words{"sweep", "baseline", "--vary", "seed=1,2"},
                               Words{"compare", "baseline", "--strategy", "none"},
                               Words{"verify", "none", "--no-fixes", "--max-faults", "0"}}) {
    EXPECT_FALSE(has(page_of(command), "id=\"changed-settings\"")) << command[0];
    Words changed = command;
    changed.insert(changed.end(), {"--config", config, "--set", "redis.timeout=7s"});
    const std::string top = parts_between(page_of(changed), "</h1>", "</p>").at(0);
    EXPECT_TRUE(has(top, "consumer.max.poll.records=7"));
    EXPECT_TRUE(has(top, "redis.timeout=7s"));
  }
}

TEST_F(PageFacts, ARunThatChargedNothingHasNoLatency) {
  const std::string page =
      page_of({"sweep", "crash-before-charge", "--vary", "strategy=redis-setnx,inbox"});
  EXPECT_TRUE(has(page, "nothing charged"));
  for (const std::string& figure : parts_between(page, "<figure>", "</figure>")) {
    if (figure.find("latency") == std::string::npos) continue;
    EXPECT_FALSE(has(figure, "<title>redis-setnx:"));
    EXPECT_TRUE(has(figure, "<title>inbox:"));
  }
}

TEST_F(PageFacts, TheAnswerNamesItsConditionAndOnlyTheServicesThatItCalls) {
  const std::string page =
      page_of({"compare", "baseline", "--strategy", "claim-and-park", "--set", "charge=gateway"});
  const std::string settings = parts_between(page, "<dt>Settings</dt>", "</dd>").at(0);
  EXPECT_TRUE(has(settings, "It is safe only if the HTTP client"));
  EXPECT_TRUE(has(settings, "times out after 30s at the database and 80s at the gateway"));
}

TEST_F(PageFacts, ATotalOfManyWaitsIsCalledASum) {
  const std::string page =
      page_of({"sweep", "slow-database", "--vary", "database.pool_size=4,12", "--seeds", "1"});
  EXPECT_THAT(parts_between(page, "<figcaption>", "<"), testing::Contains("Sum of all pool waits"));
}

TEST_F(PageFacts, ASweepWithOneOutcomeNamesIt) {
  EXPECT_TRUE(
      has(idemsim({"sweep", "crash-after-charge", "--strategy", "none", "--vary", "seed=1,2"}).out,
          "the outcome is the same: double charge"));
}

TEST_F(PageFacts, AStallIsToldFromTheRecordThatBlocksThePartition) {
  for (const char* command : {"run", "explain"}) {
    const Json story = story_of({command, "duplicate-becomes-poison"});
    EXPECT_THAT(story["cause"], testing::StartsWith("Order 3 blocks its partition"));
    EXPECT_TRUE(has(decisive_step_of(story), "throws"));
  }
}

TEST_F(PageFacts, TheHeadingNamesTheOrderThatIsExplained) {
  EXPECT_THAT(
      story_of({"explain", "slow-batch", "--order", "2", "--max-duration", "1s"})["summary"],
      testing::StartsWith("VIOLATED: order 2 and"));
}

TEST_F(PageFacts, AStoryMarksTheMissingCommitAndOffersAFixThatPassesItsSearch) {
  const Json story = story_of({"run", "scale-out-before-commit"});
  EXPECT_THAT(decisive_step_of(story), testing::AllOf(testing::StartsWith("gives up partitions"),
                                                      testing::HasSubstr("The commit is missing")));
  EXPECT_TRUE(has(story["steps"].dump(), "Acknowledging is not a commit"));
  EXPECT_TRUE(has(story["cause"], "the group rebalanced before A had committed the offset"));

  const Json fix = story_of({"explain", "crash-before-charge", "--max-duration", "10m"})["fix"];
  EXPECT_TRUE(has(fix["description"], "With strategy=safe-gateway-charge, this"));
  EXPECT_TRUE(has(fix["description"], "finds no violation"));
  EXPECT_EQ(replay(fix["command"]).code, 0);
}

TEST_F(PageFacts, ALessonNamesAndMarksTheRollbackTheEarlyKeyOrTheExpiredKey) {
  const std::string page = folder / "lessons.html";
  ASSERT_EQ(idemsim({"learn", "--out", page}).code, 0);
  const Json stories = stories_in(contents_of(page));
  for (const auto& [question, cause, step] : std::vector<std::array<std::string, 3>>{
           {"3.2/", "The rollback removes the row that would have stopped the repeat",
            "rolls back A's transaction: its connection closed: This removes the row"},
           {"4.2/", "The Redis SET NX idemp:payment:123 takes effect before the work is done",
            "Redis SET NX idemp:payment:123: ok: This is written before the work is done"},
           {"5.2/", "The TTL of 24h that the Redis SET idemp:payment:123 has set runs out",
            "Redis SET NX idemp:payment:123: ok: The key's TTL has run out"}}) {
    const auto story = std::ranges::find_if(stories, [&question](const Json& each) {
      return each["id"].get<std::string>().starts_with(question);
    });
    ASSERT_NE(story, stories.end()) << question;
    EXPECT_THAT(story->at("cause"), testing::StartsWith(cause));
    EXPECT_THAT(decisive_step_of(*story), testing::StartsWith(step));
  }
}

TEST_F(PageFacts, ARollbackIsBlamedOnlyIfItRemovesTheRowThatTheRepeatLooksFor) {
  const auto story_with = [this](const std::string& steps, const std::string& script) {
    const std::string handler = write("mine.lua", "function handle(record)\n" + steps + "\nend");
    return story_of({"run", "baseline", "--strategy", handler, "--set", "script=" + script});
  };
  const std::string crash = R"([{"when": {"before": "db-commit"}, "do": "crash"}])";
  const std::string check = R"(if db.select("paid", record.order_id) then return end
      local tx = db.begin() charge(record) )";
  const Json undone =
      story_with(check + R"(tx:insert("paid", record.order_id) tx:commit())", crash);
  EXPECT_THAT(decisive_step_of(undone), testing::StartsWith("rolls back"));

  const Json unrelated = story_with(
      check + R"(tx:insert("audit", 1) tx:commit() db.insert("paid", record.order_id))", crash);
  EXPECT_THAT(unrelated["cause"], testing::StartsWith("The charge at line 3 has no idempotency"));
  EXPECT_TRUE(has(decisive_step_of(unrelated), "The commit is missing"));

  const Json by_the_handler = story_with(
      R"(local tx = db.begin() tx:insert("paid", record.order_id) charge(record)
         if record.attempt == 1 then tx:rollback() error("again") end tx:commit())",
      "[]");
  EXPECT_THAT(by_the_handler["cause"], testing::StartsWith("The rollback at line 3 removes"));
  EXPECT_THAT(decisive_step_of(by_the_handler), testing::StartsWith("ROLLBACK"));
}

TEST_F(PageFacts, EveryShippedViolationHasACause) {
  for (const std::string_view collection : {"", "routes", "incidents", "pipelines"}) {
    for (const harness::ScenarioFile& file : harness::ScenarioFile::built_in(collection)) {
      const harness::Scenario scenario = file.read();
      harness::SimulatedExecutor executor;
      const harness::RunResult result =
          studies::with_focus_on_the_cause(executor, scenario, executor.run(scenario));
      const reports::Diagram diagram = studies::diagram_of(executor, scenario, result);
      EXPECT_EQ(diagram.cause.empty(), result.findings.empty()) << scenario.name;
      EXPECT_LE(std::ranges::count(diagram.steps, true, &reports::Diagram::Step::matters),
                result.findings.empty() ? 0 : 1)
          << scenario.name;
    }
  }
}

TEST_F(PageFacts, AHandlerThatBreaksOnlyUnderVerifyIsNoAnswerAndStillGetsItsReport) {
  const std::string handler = write("mine.lua", R"(function handle(record)
    if record.amount > 1000000 then return record.missing.field end
    charge(record)
  end)");
  const std::string page =
      page_of({"compare", "baseline", "--strategy", handler, "--set", "charge=database"});
  EXPECT_TRUE(has(page, "It could not be verified"));
  EXPECT_TRUE(has(page, "0 of 1 pass"));
}

TEST_F(PageFacts, TheAnswerIsAStrategyThatVerifyPassesAndEachCommandDoesWhatThePageSays) {
  // Both are safe in this scenario, so the matrix alone could not choose.
  const std::string page = page_of({"compare", "crash-after-charge", "poison-pill", "--strategy",
                                    "redis-setnx,inbox", "--set", "charge=database"});
  EXPECT_THAT(parts_between(page, "Use <code>", "<"), testing::ElementsAre("inbox"));
  EXPECT_TRUE(has(page, "1 of 2 pass"));
  for (const Json& story : stories_in(page)) {
    EXPECT_EQ(story.contains("fix"), story["summary"].get<std::string>().starts_with("VIOLATED"));
    if (story.contains("fix")) {
      EXPECT_EQ(replay(story["fix"]["command"]).code, 0);
    }
  }

  const Words flags = parts_between(page, "data-flag=\"", "\"");
  const std::string map = parts_between(page, "class=\"map grid\"", "</table>").at(0);
  const std::string run = parts_between(map, "data-run=\"", "\"").at(0);
  EXPECT_EQ(replay(parts_between(map, "data-fix-command=\"", "\"").at(0)).code, 0);
  std::map<int, int> cells_by_exit_code;
  for (const std::string& cell : parts_between(map, "<td class=\"", ">")) {
    if (cell.starts_with("quiet")) continue;
    const int code = cell.starts_with("safe") || cell.starts_with("parked") ? 0 : 1;
    ++cells_by_exit_code[code];
    const std::string& flag = flags.at(std::stoul(parts_between(cell, "example=\"", "\"").at(0)));
    EXPECT_EQ(replay(fmt::format("{} {}", run, unescaped(flag))).code, code) << flag;
    EXPECT_EQ(parts_between(cell, "data-story=\"", "\"").empty(), code == 0) << flag;
  }
  EXPECT_GT(cells_by_exit_code[0], 20);
  EXPECT_GT(cells_by_exit_code[1], 20);
}

}  // namespace
}  // namespace idemsim::test::page_facts_test

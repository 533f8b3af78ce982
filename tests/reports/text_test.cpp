#include "base/text.hpp"

#include <gtest/gtest.h>

#include "reports/story/descriptions.hpp"
#include "reports/story/timeline.hpp"
#include "reports/text/coverage.hpp"
#include "reports/text/describe_table.hpp"
#include "reports/text/run_text.hpp"
#include "tests/support/play.hpp"

namespace idemsim::test::text_test {
namespace {

std::string sentence_of(const Played& run) { return reports::verdict_sentence(run.scenario, run); }

std::string timeline_of(const Played& run) {
  reports::Timeline timeline(run.scenario, run.focus.value());
  for (const Trace::Entry& entry : run.trace) timeline.add(entry);
  return timeline.render();
}

std::pair<std::string, std::string> described(const harness::Scenario& scenario, Duration at) {
  const auto snapshot =
      harness::SimulatedExecutor().run(scenario, {.describe_at = Time(at)}).snapshot.value();
  return {reports::describe_warning(scenario, snapshot),
          reports::describe_table(scenario, snapshot)};
}

TEST(Text, ControlCharactersAreSpeltOutAndLettersKept) {
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b café 注文"), "a\\x1b[2J\\x0a\\u009b café 注文");
}

TEST(Text, WrapsByColumnsNotBytes) {
  EXPECT_EQ(width_of("café 注文"), 9U);
  const std::string word(38, 'x');
  EXPECT_EQ(hanging("é ", word + " é" + word + " y"), "é " + word + " é" + word + "\n  y\n");
}

TEST(Text, ACommandInBackticksIsNotWrapped) {
  const std::string word(60, 'x');
  EXPECT_EQ(hanging("", word + " (`idemsim list settings`) y"),
            word + "\n(`idemsim list settings`) y\n");
  EXPECT_EQ(hanging("", word + " `idemsim list settings"), word + " `idemsim list\nsettings\n");
}

TEST(Text, ShellWordsStayText) {
  EXPECT_EQ(shell_word("a/b.json"), "a/b.json");
  EXPECT_EQ(shell_word("it's $(x)"), R"('it'\''s $(x)')");
}

TEST(VerdictSentence, SaysWhatWentWrong) {
  EXPECT_EQ(sentence_of(play_built_in("scale-out-before-commit")),
            "VIOLATED: order 123 was charged twice.");
  EXPECT_EQ(sentence_of(play_built_in("slow-batch")),
            "VIOLATED: order 1 and 9 others were charged more than once.");
  EXPECT_EQ(sentence_of(play_built_in("poison-pill")),
            "VIOLATED: the group stalled for 1h, with order 123 and 1 other stuck.");
}

TEST(VerdictSentence, QualifiesASafeRun) {
  EXPECT_EQ(sentence_of(play_built_in("scale-out-before-commit", {"strategy=inbox"})),
            "SAFE: no order was charged twice or lost, despite 1 redelivery.");
  EXPECT_EQ(sentence_of(play_built_in(
                "poison-pill", {"client.max_attempts=1", "client.on_exhausted=dead-letter"})),
            "SAFE (1 dead-lettered), but no record was delivered twice, so the deduplication was "
            "never tested.");
}

TEST(ClientSentence, SaysWhatHappensToAFailingRecord) {
  const auto scenario = scenario_from(
      "", {"client.ack_mode=record", "client.max_attempts=10", "client.on_exhausted=skip"});
  EXPECT_EQ(reports::client_of(scenario.kafka.client),
            "Spring's ack mode is record, and a failing record is tried 10 times, then skipped");
}

TEST(Timeline, FollowsOneOrderAmongMany) {
  const std::string text = timeline_of(play(R"("workload": {"count": 300, "rate": 1},
      "script": [{"when": {"after": "charge", "order": "150"}, "do": "fail"}])"));
  EXPECT_NE(text.find("CHARGES order 150 AGAIN"), std::string::npos);
  EXPECT_EQ(text.find("order 151"), std::string::npos);
  EXPECT_LT(std::ranges::count(text, '\n'), 15);
}

TEST(Timeline, GivesTheRowCountOfEachSqlStatement) {
  const std::string text =
      timeline_of(play_built_in("crash-after-charge", {"strategy=inbox-gateway-key"}));
  for (const char* line : {"INSERT inbox 123: 1 row (status PENDING, since ",
                           "INSERT inbox 123: 0 rows, already there\n",
                           "SELECT inbox 123: 1 row (status PENDING, since ",
                           "UPDATE inbox 123: status PENDING becomes DONE\n"}) {
    EXPECT_NE(text.find(line), std::string::npos) << line << text;
  }
}

TEST(Timeline, FoldsRepeatsAndCountsThemRightly) {
  const Played run = play_built_in("poison-pill", {"deadline=100s"});
  const auto failures = std::ranges::count_if(run.trace, [&run](const Trace::Entry& entry) {
    const auto* failed = get_if<event::AttemptFailed>(&entry.event);
    return failed != nullptr && failed->payment == run.focus;
  });
  const std::string repeats = std::to_string(failures - 1);
  EXPECT_NE(timeline_of(run).find("those 2 lines repeat " + repeats + " more times"),
            std::string::npos)
      << timeline_of(run);
}

TEST(DescribeTable, HasTheRealToolsLayout) {
  const auto scenario = scenario_from(R"("group": {"name": "pay", "members": ["c1", "c2"]},
      "workload": {"orders": [{"id": "1", "partition": 2}, {"id": "2", "partition": 2, "at": "9900ms"}]})",
                                      {"topic.partitions=3", "topic.name=payments"});
  auto [warning, table] = described(scenario, 10s);
  for (std::size_t at = 0; (at = table.find(" /10", at + 1)) != std::string::npos;)
    table.replace(at - 36, 36, 36, 'u');
  EXPECT_EQ(warning, "");
  // clang-format off
  EXPECT_EQ(table, R"(
GROUP           TOPIC           PARTITION  CURRENT-OFFSET  LOG-END-OFFSET  LAG             CONSUMER-ID                             HOST            CLIENT-ID
pay             payments        0          0               0               0               c1-uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu /10.0.1.10      c1
pay             payments        1          0               0               0               c1-uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu /10.0.1.10      c1
pay             payments        2          1               2               1               c2-uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu /10.0.1.11      c2
)");
  // clang-format on
}

TEST(DescribeTable, ShowsNoOwnersDuringARebalance) {
  const auto [warning, table] =
      described(harness::ScenarioFile::load("scale-out-before-commit").read(), 2s);
  EXPECT_EQ(warning, "\nWarning: Consumer group 'payment-consumer-group' is rebalancing.\n");
  EXPECT_NE(table.find(" 1          0               1               1               -              "
                       " -               -\n"),
            std::string::npos);
  EXPECT_EQ(table.find("/10."), std::string::npos);
}

TEST(DescribeTable, AnEmptyGroupWithNoCommitsHasNoRows) {
  const auto [warning, table] =
      described(scenario_from("", {"group.members=", "group.offsets=none"}), 5s);
  EXPECT_EQ(warning, "\nConsumer group 'payment-consumer-group' has no active members.\n");
  EXPECT_TRUE(table.ends_with("CLIENT-ID\n"));
}

}  // namespace
}  // namespace idemsim::test::text_test

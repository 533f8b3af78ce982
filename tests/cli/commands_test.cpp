#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::commands_test {
namespace {

using Json = nlohmann::json;
using Commands = InFolder;

constexpr std::string_view replay_after_two_hours = R"({
  "strategy": {"name": "redis-setnx", "ttl": "1h"},
  "workload": {"count": 1}, "script": [{"at": "2h", "do": "rewind"}],
  "expect": {"redis-setnx": ["double-charge"], "redis-bypass": []}})";

TEST_F(Commands, RunExitsByItsVerdict) {
  EXPECT_EQ(idemsim({"run", "scale-out-before-commit"}).code, 1);
  EXPECT_EQ(idemsim({"run", "scale-out-before-commit", "--strategy", "db-unique-key"}).code, 0);
  EXPECT_EQ(idemsim({"run", "scale-out-with-defaults"}).code, 0);
  EXPECT_EQ(idemsim({"run", "crash-after-charge"}).code, 1);
  EXPECT_EQ(idemsim({"run", "crash-after-charge", "--set", "charge=database"}).code, 0);
  const Output unfired = idemsim(
      {"run", "baseline", "--set", R"(script=[{"when": {"after": "redis-del"}, "do": "crash"}])"});
  EXPECT_EQ(unfired.code, 3);
  EXPECT_TRUE(has(unfired.out, "Never fired script[0] (line 1): crash after redis-del"));
}

TEST_F(Commands, RunLeadsWithTheVerdictAndTellsTheStory) {
  const Output run = idemsim({"run", "scale-out-before-commit"});
  EXPECT_TRUE(run.out.starts_with("VIOLATED: order 123 was charged twice.\n"));
  EXPECT_TRUE(has(run.out, "kafka    moves partition 1 from A to B\n"));
  EXPECT_EQ(run.err, "");
}

TEST_F(Commands, RunJsonHasTheContractedFields) {
  Json json = Json::parse(
      idemsim({"run", "scale-out-before-commit", "--format", "json", "--seed", "9"}).out);
  EXPECT_EQ(json["trace_hash"].get<std::string>().size(), 16U);
  EXPECT_GT(json["events"], 10);
  EXPECT_EQ(json["metrics"]["overcharged_cents"], 4999);
  EXPECT_GT(json["simulated_ms"], 30'000);
  for (const char* measured : {"trace_hash", "events", "simulated_ms", "metrics"})
    json.erase(measured);
  EXPECT_EQ(json,
            Json::parse(R"({"format": 1, "scenario": "scale-out-before-commit", "strategy": "none",
      "charge": "gateway", "seed": 9, "verdict": "violated", "violations": ["double-charge"],
      "orders": {"total": 1, "double_charged": 1, "charged_once": 0, "parked": 0, "dead_lettered": 0,
                 "stuck": 0, "lost": 0, "invalid": 0, "no_charge_due": 0},
      "unsent": 0, "charges": 2, "redeliveries": 1, "rebalances": 1, "lag": 0, "unfired": [],
      "without_effect": [], "ending": "drained"})"));
}

TEST_F(Commands, TraceAndDescribeAddToTheResultAndChangeNothing) {
  const Json plain = Json::parse(idemsim({"run", "poison-pill", "--format=json"}).out);
  Json full = Json::parse(
      idemsim({"run", "poison-pill", "--format=json", "--trace", "--describe-at", "10m"}).out);
  EXPECT_EQ(full["describe"]["partitions"][0]["lag"], 2);
  EXPECT_EQ(full["trace"][0]["actor"], "A");
  full.erase("describe");
  full.erase("trace");
  EXPECT_EQ(full, plain);
}

// With --db the report is held in memory for the store, and without it each event is written at
// once.
TEST_F(Commands, AStreamedTraceIsTheSameAsAStoredOne) {
  for (const std::string format : {"text", "json", "html"}) {
    const std::string file = (folder / ("trace." + format)).string();
    const std::string store = (folder / (format + ".db")).string();
    idemsim({"run", "zombie-consumer", "--trace", "--format", format, "--out", file});
    EXPECT_EQ(
        contents_of(file),
        idemsim({"run", "zombie-consumer", "--trace", "--format", format, "--db", store}).out);
    EXPECT_TRUE(has(contents_of(file), "receives order 123"));
  }
  const std::string json = contents_of(folder / "trace.json");
  EXPECT_EQ(nlohmann::ordered_json::parse(json).dump(2) + "\n", json);
}

TEST_F(Commands, DescribeWarnsOnStderr) {
  const Output run = idemsim({"run", "scale-out-before-commit", "--describe-at", "2s"});
  EXPECT_TRUE(has(run.out, "\n\nGROUP "));
  EXPECT_TRUE(has(run.err, "is rebalancing."));
}

TEST_F(Commands, EverythingFitsEightyColumns) {
  for (const auto& file : harness::ScenarioFile::built_in()) {
    expect_to_fit_a_terminal(
        idemsim({"run", file.source(), "--strategy", "layered-fail-fast"}).out);
  }
  for (const char* command : {"run", "check", "compare", "list"}) {
    const Output help = idemsim({command, "--help"});
    EXPECT_EQ(help.code, 0);
    EXPECT_TRUE(has(help.out, "--format"));
    expect_to_fit_a_terminal(help.out);
  }
  expect_to_fit_a_terminal(idemsim({"--help"}).out + idemsim({"list"}).out +
                           idemsim({"list", "settings"}).out);
}

TEST_F(Commands, TheHelpLeadsWithTheMainCommands) {
  const std::string help = idemsim({"--help"}).out;
  const std::size_t start = help.find("Start here:");
  const std::string first_group = help.substr(start, help.find("\n\n", start) - start);
  EXPECT_EQ(std::ranges::count(first_group, '\n'), 4);
  for (const std::string command : {"verify", "run", "compare", "new"})
    EXPECT_TRUE(has(first_group, "\n  " + command + " "));
}

TEST_F(Commands, EachFlagOfAConfigurationIsRefusedWithoutOne) {
  for (const std::string flag : {"--profile", "--binding", "--env-file", "--ignore"}) {
    const Output output = idemsim({"run", "baseline", flag, "any"});
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, flag + ": this needs --config FILE"));
  }
}

TEST_F(Commands, StrategyFlagReplacesTheOptionsButCheckAndCompareKeepThem) {
  const std::string file = write("replay.json", replay_after_two_hours);
  EXPECT_EQ(idemsim({"run", file}).code, 1);
  EXPECT_EQ(idemsim({"run", file, "--strategy", "redis-setnx"}).code, 0);
  EXPECT_EQ(idemsim({"check", file}).code, 0);
  const Json cells = Json::parse(
      idemsim({"compare", file, "--strategy", "redis-setnx,redis-bypass", "--format", "json"})
          .out)["cells"];
  ASSERT_EQ(cells.size(), 4U);
  Json cell = cells[0];
  EXPECT_EQ(cell["metrics"]["charges"], 2);
  EXPECT_EQ(cell["violated_runs"], 1);
  for (const char* key : {"metrics", "command", "summary", "spread", "violated_runs"})
    cell.erase(key);
  EXPECT_EQ(cell,
            Json::parse(R"({"scenario": "replay", "strategy": "redis-setnx", "charge": "gateway",
      "verdict": "violated", "violations": ["double-charge"], "exercised": true, "applicable": true, "seed": 1})"));
  EXPECT_EQ(cells[1]["verdict"], "safe");
  EXPECT_EQ(cells[2]["charge"], "database");
}

TEST_F(Commands, CheckWalksFoldersAndShowsEachMiss) {
  write("deep/er/réglé.json", replay_after_two_hours);
  write("notes.txt", "not a scenario");
  write("wrong.jsonc", R"({"workload": {"count": 2}, "expect": [
      {"strategy": "inbox", "set": {"charge": "database"}, "violations": ["lost-order"]},
      {"orders": {"total": 2, "charged_once": 1}},
      {"verdict": "safe", "orders": {"charged_once": 2}}]})");
  const Output check = idemsim({"check", folder.string()});
  EXPECT_EQ(check.code, 1);
  EXPECT_TRUE(has(check.out, "réglé.json (2 of 2 as expected)"));
  EXPECT_TRUE(has(check.out, "line 2, inbox: expected lost-order; got safe"));
  EXPECT_TRUE(has(check.out, "wrong.jsonc' --strategy inbox --set charge=database\n"));
  EXPECT_TRUE(check.out.ends_with("\n3 passed, 2 failed\n"));
  EXPECT_EQ(Json::parse(idemsim({"check", folder.string(), "--format", "json"}).out)["failed"], 2);
}

TEST_F(Commands, AnEmptyListRequiresSafeNotJustNoViolation) {
  const std::string file = write("f.json", R"({"workload": {"count": 1}, "expect": {"none": []},
      "script": [{"when": {"after": "redis-del"}, "do": "crash"}]})");
  EXPECT_EQ(idemsim({"check", file}).code, 1);
  EXPECT_TRUE(has(idemsim({"compare", file}).out, " n/a n/a"));
}

TEST_F(Commands, CheckRefusesAFileThatExpectsNothing) {
  const Output check = idemsim({"check", write("f.json", R"({"workload": {"count": 1}})")});
  EXPECT_EQ(check.code, 2);
  EXPECT_TRUE(has(check.err, "nothing to check"));
}

TEST_F(Commands, CompareShowsTheMatrixAndTheFamousStory) {
  const Output compare = idemsim({"compare"});
  EXPECT_EQ(compare.code, 0);
  EXPECT_TRUE(has(compare.out, "scale-out-before-commit  DBL ok  ok"));
  EXPECT_TRUE(has(compare.out, "Consumer B scales out before A commits"));
  EXPECT_TRUE(has(compare.out, "CHARGES order 123 AGAIN"));
  expect_to_fit_a_terminal(compare.out);
}

TEST_F(Commands, CompareTakesTheWorstSeed) {
  // The crash comes before or after the commit, depending on the gateway's latency.
  const std::string file = write("race.json", R"({"workload": {"count": 1}, "seed": 100,
      "script": [{"at": "230ms", "do": "crash", "consumer": "A"}]})");
  const Json cell = Json::parse(
      idemsim({"compare", file, "--strategy=none", "--seeds=40", "--format=json"}).out)["cells"][0];
  EXPECT_EQ(cell["verdict"], "violated");
  EXPECT_EQ(idemsim({"run", file}).code, 0);
  EXPECT_EQ(idemsim({"run", file, "--seed", cell["seed"].dump()}).code, 1);
}

TEST_F(Commands, CompareWritesByExtensionAndNeverOverItsInput) {
  const std::string report = write("report.json", "old");
  EXPECT_EQ(idemsim({"compare", "missing", "--out", report}).code, 2);
  EXPECT_EQ(contents_of(report), "old");
  EXPECT_EQ(idemsim({"compare", "baseline", "--out", report}).out, "");
  EXPECT_EQ(Json::parse(contents_of(report))["format"], 1);

  const std::string input = write("input.json", replay_after_two_hours);
  EXPECT_EQ(idemsim({"compare", input, "--out", input}).code, 2);
  EXPECT_EQ(contents_of(input), replay_after_two_hours);
  EXPECT_TRUE(has(idemsim({"compare", "baseline", "--out", (folder / "no/such.txt").string()}).err,
                  "cannot be written"));
}

TEST_F(Commands, UsersTextStaysText) {
  const std::string file =
      write("odd.json", R"({"name": "\u001b[2J{}", "group": {"members": ["x\ny"]},
      "workload": {"orders": [{"id": "\u001b]0;{0}\u0007"}]}, "script": [{"when": {"after": "charge"}, "do": "crash"}]})");
  for (const char* command : {"run", "compare"}) {
    const Output output = idemsim({command, file});
    EXPECT_TRUE(has(output.out, "order \\x1b]0;{0}\\x07 was charged twice"));
    EXPECT_EQ(output.out.find('\x1b'), std::string::npos);
  }
  EXPECT_EQ(Json::parse(idemsim({"run", file, "--format", "json"}).out)["scenario"], "\x1b[2J{}");
}

TEST_F(Commands, AMistakeInUsageExitsTwoAndSaysWhatWasMeant) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> mistakes{
      {{}, "Usage: idemsim"},
      {{"rnu"}, R"(did you mean "run"?)"},
      {{"run"}, "run needs SCENARIO"},
      {{"run", "baselin"}, R"(did you mean "baseline"?)"},
      {{"run", "gone.json"}, "gone.json: there is no such file"},
      {{"run", folder.string()}, "this is a folder"},
      {{"run", "baseline", "extra"}, R"(unexpected argument "extra")"},
      {{"run", "baseline", "--stratgy", "none"}, R"(did you mean "--strategy"?)"},
      {{"run", "baseline", "--seed"}, "is missing"},
      {{"run", "baseline", "--seed=1", "--seed=2"}, "more than once"},
      {{"run", "baseline", "--set", "charge"}, "expected KEY=VALUE"},
      {{"run", "baseline", "--describe-at", "45"}, "--describe-at: expected a duration"},
      {{"run", "baseline", "--format", "parquet"}, "choose from: text, json"},
      {{"run", write("big.json", std::string((16U << 20U) + 1, ' '))},
       "larger than the limit of 16 MiB"},
      {{"compare", "--set", "strategy.tll=1h"}, R"(did you mean "ttl"?)"},
      {{"list", "strategy"}, R"(did you mean "strategies"?)"},
  };
  for (const auto& [arguments, message] : mistakes) {
    const Output output = idemsim(arguments);
    EXPECT_EQ(output.code, 2) << message;
    EXPECT_EQ(output.out, "");
    EXPECT_TRUE(has(output.err, message));
  }
}

TEST_F(Commands, ListAndVersion) {
  EXPECT_TRUE(has(idemsim({"list"}).out, "inbox-gateway-key"));
  EXPECT_EQ(Json::parse(idemsim({"list", "--format", "json"}).out)["scenarios"][0]["name"],
            "baseline");
  EXPECT_TRUE(idemsim({"--version"}).out.starts_with("idemsim 0."));
}

}  // namespace
}  // namespace idemsim::test::commands_test

// The command `verify` in each format, and `check --expect safe` on what it saves.
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "cli/monitor.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::verify_command_test {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view check_then_charge = R"(function handle(record)
  if db.select("processed", record.order_id) then return end
  local ok, err = pcall(charge, record) -- </script> ``` <b>
  if not ok and err.kind ~= "declined" then error(err) end
  db.insert_if_absent("processed", record.order_id, {})
end
)";

class VerifyCommand : public InFolder {
 protected:
  // Short crashes are enough for these handlers, and are quick to search.
  static Output verify(const std::string& handler, const Words& more = {}) {
    Words words{"verify", handler, "--faults", "crash", "--max-duration", "1m", "--no-fixes"};
    words.insert(words.end(), more.begin(), more.end());
    return idemsim(words);
  }
  static int count_in(const std::string& xml, const char* path) {
    pugi::xml_document document;
    EXPECT_TRUE(document.load_string(xml.c_str())) << xml;
    return static_cast<int>(document.select_nodes(path).size());
  }
  std::string broken() const { return write("mine.lua", check_then_charge); }
};

TEST_F(VerifyCommand, QuotesTheLineAndTellsTheStory) {
  const Output output = verify(broken());
  EXPECT_EQ(output.code, 1) << output.err;
  EXPECT_TRUE(output.out.starts_with("VIOLATED"));
  for (const char* part :
       {"1. double-charge, caused by the handler", "3 | local ok, err = pcall(charge, record)",
        "What happened to order", "--save found/"})
    EXPECT_TRUE(has(output.out, part));
}

TEST_F(VerifyCommand, EachFindingOfTheJsonReplays) {
  const auto json =
      nlohmann::json::parse(verify(broken(), {"--format", "json", "--save", folder / "found"}).out);
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_EQ(json.at("verdict"), "violated");
  EXPECT_EQ(json.at("violations").at(0), "double-charge");
  EXPECT_EQ(json.at("complete"), true);
  EXPECT_TRUE(json.at("not_covered").empty());
  EXPECT_FALSE(json.at("assumptions").empty());
  ASSERT_FALSE(json.at("findings").empty());
  for (const auto& finding : json.at("findings")) {
    EXPECT_EQ(finding.at("cause"), "handler");
    EXPECT_TRUE(finding.at("fix").is_null());
    EXPECT_EQ(replay(finding.at("command").get<std::string>()).code, 1);
    EXPECT_EQ(idemsim({"run", write("copy.json", finding.at("scenario").dump())}).code, 1);
  }
}

TEST_F(VerifyCommand, ASafeHandlerGetsAShortAnswerAndAPassingCase) {
  const std::string store = folder / "a.db";
  const Output output = verify("inbox", {"--set", "charge=database", "--db", store});
  EXPECT_EQ(output.code, 0) << output.err;
  EXPECT_TRUE(output.out.starts_with("SAFE"));
  EXPECT_LE(std::ranges::count(output.out, '\n'), 10);
  expect_to_fit_a_terminal(output.out);
  const std::string xml = idemsim({"report", store, "--format", "junit"}).out;
  EXPECT_EQ(count_in(xml, "//testcase"), 1);
  EXPECT_EQ(count_in(xml, "//testcase/*"), 0);
}

TEST_F(VerifyCommand, ASearchThatIsStoppedIsAnError) {
  const Words stopped{"verify", "inbox", "--set", "charge=database", "--time-limit", "1ms"};
  const Output output = idemsim(stopped);
  EXPECT_EQ(output.code, 3);
  EXPECT_TRUE(has(output.out, "Not covered:"));
  Words as_junit = stopped;
  as_junit.emplace_back("--format=junit");
  EXPECT_EQ(count_in(idemsim(as_junit).out, "//testsuite[@errors=1]/testcase/error"), 1);
}

TEST_F(VerifyCommand, EveryFormatHasTheFindingsAndKeepsTheHandlersTextAsText) {
  const std::string store = folder / "a.db";
  const auto json = nlohmann::json::parse(verify(broken(), {"--format=json", "--db", store}).out);
  const auto as = [&store](const char* format) {
    return idemsim({"report", store, "--format", format}).out;
  };
  EXPECT_EQ(count_in(as("junit"), "//testcase/failure"), std::ssize(json.at("findings")));
  EXPECT_TRUE(
      has(as("md"), "\n\n    3 | local ok, err = pcall(charge, record) -- </script> ``` <b>\n"));
  EXPECT_EQ(as("md"), as("markdown"));
  EXPECT_TRUE(has(as("html"), "&lt;b&gt;"));
  EXPECT_FALSE(has(as("html"), "``` <b>"));
}

TEST_F(VerifyCommand, WarnsOnceAboutAConfigurationFile) {
  const std::string config = write("consumer.properties",
                                   "enable.auto.commit=false\nmax.poll.records=5\n"
                                   "max.pol.interval.ms=1000\n");
  const std::string warnings = idemsim({"run", "baseline", "--config", config}).err;
  ASSERT_TRUE(has(warnings, "warning:"));
  const Output output = idemsim({"verify", "none", "--config", config, "--time-limit", "1ms"});
  EXPECT_EQ(output.err, warnings);
}

TEST_F(VerifyCommand, NamesAScenarioFileThatIsMissing) {
  const Output output = idemsim({"verify", "world.json"});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "world.json: there is no such file"));
}

TEST_F(VerifyCommand, ASavedFindingGuardsItsRepair) {
  const std::string found = folder / "found";
  verify(broken(), {"--save", found});
  const auto check = [&](std::string_view lua) {
    return idemsim({"check", found, "--strategy", write("mine.lua", lua), "--expect", "safe"});
  };
  EXPECT_EQ(idemsim({"check", found}).code, 0);
  const Output unrepaired = check(check_then_charge);
  EXPECT_EQ(unrepaired.code, 1);
  EXPECT_TRUE(has(unrepaired.out, "mine: expected safe; got double-charge"));
  const Output repaired = check(R"(function handle(record)
    if db.select("processed", record.order_id) then return end
    pcall(charge, record, record.order_id)
    db.insert_if_absent("processed", record.order_id, {})
  end)");
  EXPECT_EQ(repaired.code, 0) << repaired.out;
}

TEST_F(VerifyCommand, AGuardThatNoLongerStrikesIsInconclusive) {
  const std::string file = write("a.json", R"({"workload": {"count": 1},
    "script": [{"when": {"after": "db-select"}, "do": "crash"}]})");
  const Output output = idemsim({"check", file, "--strategy", "gateway-key", "--expect", "safe"});
  EXPECT_EQ(output.code, 3) << output.err;
  EXPECT_TRUE(has(output.out, "FAIL"));
  EXPECT_TRUE(has(output.out, "got inconclusive: a step of the script"));
  EXPECT_EQ(idemsim({"check", file, "--expect", "violated"}).code, 2);
}

TEST_F(VerifyCommand, NewCopiesAHandlerThatPasses) {
  const std::string path = folder / "mine.lua";
  const Output output = idemsim({"new", path, "--like", "safe-database-charge"});
  EXPECT_TRUE(has(output.out, "idemsim verify "));
  EXPECT_EQ(verify(path).code, 0);
  const std::string other = folder / "other.lua";
  idemsim({"new", other, "--like", "safe-gateway-charge"});
  EXPECT_TRUE(contents_of(other).starts_with(
      contents_of(IDEMSIM_SOURCE_DIR "/examples/handlers/safe-gateway-charge.lua")));
}

TEST(VerifyProgressBar, NamesTheStage) {
  EXPECT_EQ(cli::progress_line({"Searching", 1, 4}), "Searching [####            ] 25%");
}

}  // namespace
}  // namespace idemsim::test::verify_command_test

// Tests a user's own Lua handler from the command line, from `idemsim new` to a JUnit report.
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "strategies/catalogue/catalogue.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::own_handler_test {
namespace {

using Json = nlohmann::json;
using OwnHandler = InFolder;

constexpr std::string_view keyed =
    "function handle(record)\n  charge(record, record.order_id)\nend\n";

TEST_F(OwnHandler, TheStarterDoubleChargesAndItsCounterexampleReplaysWithoutIt) {
  const std::string handler = folder / "mine.lua";
  ASSERT_EQ(idemsim({"new", handler}).code, 0);
  const Output found = idemsim({"explore", "baseline", "--strategy", handler, "--faults", "crash",
                                "--save", folder / "found"});
  EXPECT_EQ(found.code, 1);
  EXPECT_TRUE(has(found.out, "[mine.lua:4]"));

  std::filesystem::remove(handler);
  const std::string saved = folder / "found/baseline-mine-double-charge.json";
  EXPECT_EQ(idemsim({"check", saved}).code, 0);
  EXPECT_TRUE(has(idemsim({"explain", saved, "--max-duration", "1m"}).out, "[mine.lua:4]"));
  const std::string repaired = write("repaired.lua", keyed);
  EXPECT_EQ(idemsim({"run", saved, "--strategy", repaired}).code, 0);
  EXPECT_TRUE(has(idemsim({"check", saved, "--strategy", repaired}).out,
                  "expected double-charge; got safe"));
}

TEST_F(OwnHandler, NewWritesFilesThatWorkAndNeverOverwrites) {
  const std::string scenario = folder / "mine.json";
  ASSERT_EQ(idemsim({"new", scenario}).code, 0);
  EXPECT_EQ(idemsim({"check", scenario}).code, 0);
  write("mine.json", "my work");
  const Output again = idemsim({"new", "scenario", scenario});
  EXPECT_EQ(again.code, 2);
  EXPECT_TRUE(has(again.err, "exists already"));
  EXPECT_EQ(contents_of(scenario), "my work");

  for (const auto& recipe : strategies::catalogue()) {
    const std::string name(recipe.name);
    const std::string path = folder / (name + ".lua");
    ASSERT_EQ(idemsim({"new", path, "--like", name}).code, recipe.has_relay ? 2 : 0) << name;
    if (recipe.has_relay) continue;
    const Json run =
        Json::parse(idemsim({"run", "baseline", "--strategy", path, "--format", "json"}).out);
    EXPECT_EQ(run["charges"], 1);
    EXPECT_EQ(run["strategy"], name + ".lua");
  }
}

TEST_F(OwnHandler, NewWritesSettingsIntoTheHandlerOrWritesNothing) {
  const std::string path = folder / "mine.lua";
  for (const char* wrong :
       {"charge=cash", "database.timeout=soon", "strategy.ttl=1h", "seed=2", "workload.count=5"}) {
    EXPECT_EQ(idemsim({"new", path, "--set", wrong}).code, 2) << wrong;
    EXPECT_FALSE(std::filesystem::exists(path)) << wrong;
  }
  idemsim({"new", path, "--like", "inbox", "--set", "charge=database"});
  EXPECT_EQ(idemsim({"run", "crash-after-charge", "--strategy", path}).code, 0);
  const std::string impatient = folder / "impatient.lua";
  idemsim({"new", impatient, "--set", "gateway.timeout=1ms"});
  EXPECT_EQ(idemsim({"run", "baseline", "--strategy", impatient}).code, 1);
}

TEST_F(OwnHandler, AScenarioFindsItsHandlersBesideItself) {
  write("a/mine.lua", keyed);
  write("a/other/bare.lua", "function handle(record) charge(record) end");
  const std::string scenario =
      write("a/s.json", R"({"strategy": "mine.lua", "workload": {"count": 1},
      "script": [{"when": {"after": "charge"}, "do": "crash"}],
      "expect": {"mine.lua": [], "mine": [], "other/bare.lua": ["double-charge"], "inbox": ["double-charge"]}})");
  EXPECT_TRUE(has(idemsim({"check", scenario}).out, "4 passed"));
  EXPECT_TRUE(has(idemsim({"check", scenario, "--strategy", "inbox"}).out, "1 passed, 0 failed"));
  const Json cells = Json::parse(idemsim({"compare", scenario, "--format", "json"}).out)["cells"];
  EXPECT_EQ(cells[0]["strategy"], "mine");
  EXPECT_EQ(cells[0]["verdict"], "safe");
  EXPECT_EQ(cells[1]["verdict"], "violated");
}

TEST_F(OwnHandler, TwoHandlersOfOneNameAreBothCompared) {
  const Json cells =
      Json::parse(idemsim({"compare", "crash-after-charge", "--strategy", write("new/h.lua", keyed),
                           "--strategy", write("old/h.lua", "function handle(r) charge(r) end"),
                           "--format", "json"})
                      .out)["cells"];
  EXPECT_EQ(cells[0]["verdict"], "safe");
  EXPECT_EQ(cells[1]["strategy"], "h (2)");
  EXPECT_EQ(cells[1]["verdict"], "violated");
}

TEST_F(OwnHandler, IsReadAsEditorsSaveIt) {
  const auto run = [this](std::string_view source) {
    return idemsim({"run", "crash-after-charge", "--strategy", write("h.lua", source)});
  };
  EXPECT_EQ(run("\xef\xbb\xbf"
                "function handle(record)\r\n\tcharge(record, record.order_id)\r\nend")
                .out,
            run(keyed).out);
  EXPECT_TRUE(has(run("\n-- d\xe9j\xe0 vu").err, "h.lua:2: this is not UTF-8 text"));
  EXPECT_TRUE(has(run(std::string_view("f\0u\0", 4)).err, "h.lua:1: this is not UTF-8 text"));
}

TEST_F(OwnHandler, AMistakeExitsTwoFromEveryCommand) {
  const std::string handler =
      write("h.lua", "function handle(record)\n  pcall(chrage, record)\nend");
  for (const char* command : {"run", "check", "compare", "explore", "explain"}) {
    const Output output = idemsim({command, "baseline", "--strategy", handler});
    EXPECT_EQ(output.code, 2) << command;
    EXPECT_TRUE(has(output.err, "h.lua:2: unknown name \"chrage\""));
  }
}

TEST(Examples, EachHandlerHasACounterexampleThatHoldsIt) {
  const std::filesystem::path folder = IDEMSIM_SOURCE_DIR "/examples/handlers";
  for (const std::string name : {"catch-all", "claim-first", "stale-takeover"}) {
    const std::string saved = folder / (name + ".json");
    EXPECT_EQ(idemsim({"run", saved}).code, 1);
    EXPECT_EQ(idemsim({"check", saved}).code, 0);
    EXPECT_EQ(Json::parse(contents_of(saved))["strategy"]["lua"],
              contents_of(folder / (name + ".lua")));
  }
}

using Junit = InFolder;

TEST_F(Junit, HasACaseForEachExpectationAndKeepsNamesAsText) {
  const std::string scenario = write("<a&\"b\">\x1b.json", R"({"workload": {"count": 1},
      "expect": {"inbox": [], "none": ["double-charge"]}})");
  const Output output = idemsim({"check", scenario, "--format", "junit"});
  EXPECT_EQ(output.code, 1);
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(output.out.c_str()));
  const pugi::xml_node suite = document.child("testsuites").child("testsuite");
  EXPECT_TRUE(has(suite.attribute("name").value(), R"(<a&"b">\x1b.json)"));
  EXPECT_EQ(suite.attribute("tests").as_int(), 2);
  EXPECT_EQ(suite.attribute("failures").as_int(), 1);
  EXPECT_FALSE(suite.first_child().child("failure"));
  EXPECT_STREQ(suite.last_child().child("failure").attribute("message").value(),
               "line 2, none: expected double-charge; got safe");
}

}  // namespace
}  // namespace idemsim::test::own_handler_test

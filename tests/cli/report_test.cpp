// `compare` and `sweep` in each format, and the stories of `run`.
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "tests/support/command_line.hpp"
#include "tests/support/pages.hpp"

namespace idemsim::test::report_test {
namespace {

using Json = nlohmann::json;
using Report = InFolder;

void expect_to_replay(const Json& cell) {
  const Output again = replay(cell["command"].get<std::string>() + " --format json");
  ASSERT_NE(again.code, 2) << again.err;
  const Json run = Json::parse(again.out);
  EXPECT_EQ(run["verdict"], cell["verdict"]) << cell["command"];
  EXPECT_EQ(run["metrics"], cell["metrics"]) << cell["command"];
}

TEST_F(Report, TheCommandOfEveryCellGivesItsVerdict) {
  const Json cells = Json::parse(idemsim({"compare", "--format", "json"}).out)["cells"];
  ASSERT_GT(cells.size(), 400U);
  for (const Json& cell : cells) expect_to_replay(cell);
}

TEST_F(Report, ACellsCommandHoldsItsSeedHandlerAndConfiguration) {
  const Output output = idemsim(
      {"compare", "slow-batch", "--format", "json", "--seeds", "3", "--set", "charge=gateway",
       "--strategy", write("my handler.lua", "function handle(r) charge(r) end"), "--config",
       write("old.yml", "spring.kafka.consumer.max-poll-records: 500"), "--config",
       write("new.yml", "spring.kafka.consumer.max-poll-records: 1")});
  const Json cells = Json::parse(output.out)["cells"];
  ASSERT_EQ(cells.size(), 2U);
  EXPECT_EQ(cells[0]["verdict"], "violated");
  EXPECT_EQ(cells[1]["verdict"], "safe");
  for (const Json& cell : cells) expect_to_replay(cell);
}

TEST_F(Report, TheDefaultPageIsSmallAndLoadsNothing) {
  const std::string page = idemsim({"compare", "--format", "html"}).out;
  EXPECT_LT(page.size(), 3'000'000U);
  EXPECT_GT(stories_in(page).size(), 400U);
  EXPECT_TRUE(has(page, "Use <code>safe-gateway-charge</code>"));
  EXPECT_TRUE(has(page, "No strategy helps in <b>poison-pill</b>"));
  EXPECT_TRUE(has(page, "are sent twice)"));
  for (const char* sign : {"src=", "<link rel=\"stylesheet", "@import", "href=\"http"})
    EXPECT_EQ(page.find(sign), std::string::npos) << sign;
  EXPECT_LT(idemsim({"compare", "--format", "markdown"}).out.size(), 65'536U);
}

TEST_F(Report, ThePageOfARunDoesNotGrowWithItsOrders) {
  const auto size_with = [](const std::string& count) {
    return idemsim({"run", "baseline", "--set", "workload.count=" + count, "--format", "html"})
        .out.size();
  };
  EXPECT_LT(size_with("20000"), size_with("100") + 2'000);
}

TEST_F(Report, AStoryShowsWhatTheServersHeldAtEachStep) {
  const Json story = stories_in(
      idemsim({"run", "crash-after-charge", "--strategy", "db-unique-key", "--format", "html"})
          .out)[0];
  EXPECT_EQ(story["lanes"][0], "Kafka");
  for (const Json& step : story["steps"]) {
    const std::string state = story["states"][step["state"].get<std::size_t>()].dump();
    if (step["kind"] == "charge") {
      EXPECT_TRUE(has(state, "not yet committed by A"));
      EXPECT_TRUE(has(state, "1 charge, 49.99"));
    }
    if (step["kind"] == "fault") {
      EXPECT_TRUE(step.contains("window"));
    }
  }
  EXPECT_TRUE(has(story["states"].back().dump(), "committed 1, end 1"));
  EXPECT_TRUE(has(story["states"].back().dump(), "2 charges"));
}

TEST_F(Report, UsersTextStaysText) {
  for (const std::string name :
       {"</script><b>x", "a\"b'c $(x) `y`", "a|b", "=cmd()", "\x1b[31mred\nline", "订单 é"}) {
    const Json scenario{{"name", name},
                        {"description", name},
                        {"group", {{"members", {name}}}},
                        {"workload", {{"orders", {{{"id", name}}}}}},
                        {"script", {{{"when", {{"after", "charge"}}}, {"do", "crash"}}}}};
    const std::string path = write(boost::erase_all_copy(name, "/") + ".json", scenario.dump());
    const auto as = [&](const char* command, const char* format) {
      const Output output =
          idemsim({command, path, "--strategy", "redis-lease", "--format", format});
      EXPECT_NE(output.code, 2) << output.err;
      EXPECT_EQ(output.out.find('\x1b'), std::string::npos) << command << " as " << format;
      return output.out;
    };
    const Json cell = Json::parse(as("compare", "json"))["cells"][0];
    EXPECT_EQ(cell["scenario"], name);
    expect_to_replay(cell);
    as("compare", "text");
    for (const char* command : {"compare", "run", "explain"}) {
      const std::string page = as(command, "html");
      EXPECT_FALSE(has(page, "<b>x"));
      EXPECT_TRUE(has(stories_in(page)[0]["summary"], printable(name)));
    }
    for (const std::string& xml : {as("compare", "junit"), as("run", "svg")}) {
      pugi::xml_document document;
      EXPECT_TRUE(document.load_string(xml.c_str())) << xml;
      EXPECT_FALSE(document.select_node("//b"));
    }
    const std::string markdown = as("compare", "markdown");
    for (const char* raw : {"| a|b", "| </script>", "| a\"b'c $(x) `y`"})
      EXPECT_FALSE(has(markdown, raw));
    const std::string csv = as("compare", "csv");
    EXPECT_EQ(std::ranges::count(csv, '\n'), 3);
    EXPECT_FALSE(has(csv, "\n="));
    EXPECT_EQ(as("run", "mermaid").find_first_of("<|\"`$"), std::string::npos);
  }
}

TEST_F(Report, ASweepSaysWhereTheOutcomeChanges) {
  const std::vector<std::string> command{"sweep",       "ttl-expiry", "--strategy",
                                         "redis-setnx", "--vary",     "strategy.ttl=1h,24h,7d"};
  const Output text = idemsim(command);
  EXPECT_TRUE(has(text.out, "from 24h to 7d, double charge turns to safe"));
  expect_to_fit_a_terminal(text.out);
  auto two = command;
  two.insert(two.end(), {"--vary", "charge=gateway,database", "--format", "json"});
  const Json points = Json::parse(idemsim(two).out)["points"];
  ASSERT_EQ(points.size(), 6U);
  for (const Json& point : points) expect_to_replay(point);
  EXPECT_TRUE(has(idemsim({"sweep", "baseline", "--vary", "seed"}).err, "KEY=V1,V2"));
}

}  // namespace
}  // namespace idemsim::test::report_test

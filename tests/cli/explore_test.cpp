#include <csignal>

#include <nlohmann/json.hpp>

#include "cli/monitor.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::explore_test {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;
using Arguments = std::vector<std::string>;
using Explore = InFolder;

// Faults of a day are left out, because retrying through them takes seconds.
Output explore(const std::string& strategy, const Arguments& flags) {
  Arguments arguments{"explore", "baseline", "--strategy", strategy, "--max-duration", "2m"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return idemsim(arguments);
}

Json explored(const std::string& strategy, Arguments flags) {
  flags.insert(flags.end(), {"--format", "json"});
  return Json::parse(explore(strategy, flags).out);
}

TEST_F(Explore, FindsTheKnownFailuresWithOneFault) {
  EXPECT_EQ(explored("redis-setnx", {})["violations"], Json({"double-charge", "lost-order"}));
  EXPECT_EQ(explored("redis-setnx", {"--faults", "crash"})["violations"], Json({"lost-order"}));
  const Json json = explored("db-unique-key", {"--max-faults", "1"});
  EXPECT_EQ(json["verdict"], "violated");
  EXPECT_EQ(json["complete"], true);
  EXPECT_EQ(json["counterexamples"][0]["violation"], "double-charge");
  EXPECT_EQ(json["counterexamples"][0]["faults"], 1);
  EXPECT_EQ(json["counterexamples"][0]["scenario"]["script"],
            Json::parse(R"([{"when": {"after": "charge", "order": "123"}, "do": "crash"}])"));
}

TEST_F(Explore, SavesFilesThatStandAloneAndReplay) {
  const Json json = explored("redis-setnx", {"--set", "strategy.ttl=2h", "--set", "name=../a/b",
                                             "--save", (folder / "new").string()});
  ASSERT_EQ(json["counterexamples"].size(), 2U);
  for (const Json& found : json["counterexamples"]) {
    const std::string path = found["path"];
    EXPECT_EQ(std::filesystem::path(path).parent_path(), folder / "new");
    EXPECT_EQ(Json::parse(contents_of(path)), found["scenario"]);
    EXPECT_EQ(found["scenario"]["strategy"]["ttl"], "2h");
    EXPECT_EQ(Json::parse(idemsim({"run", path, "--format", "json"}).out)["violations"],
              Json::array({found["violation"]}));
  }
  EXPECT_EQ(idemsim({"check", (folder / "new").string()}).code, 0);
}

TEST_F(Explore, NeverOverwritesAnotherFile) {
  const std::string mine = write("baseline-none-double-charge.json", "mine");
  for (int round = 0; round < 2; ++round) {
    EXPECT_TRUE(has(explore("none", {"--faults", "crash", "--save", folder.string()}).out,
                    "baseline-none-double-charge-2.json"));
  }
  EXPECT_EQ(contents_of(mine), "mine");
  EXPECT_TRUE(has(explore("none", {"--save", mine}).err, "cannot be used as a folder"));
}

TEST_F(Explore, APassSaysWhatItCovers) {
  const Output pass = explore("inbox-gateway-key", {"--set", "gateway.stores_errors=false"});
  EXPECT_EQ(pass.code, 0);
  EXPECT_TRUE(pass.out.starts_with("SAFE under every combination of up to 1 added fault"));
  for (const char* words : {" crash, ", "redeliveries reached the handler",
                            "Not reached dead-letter, any call to redis",
                            "the gateway keeps an idempotency key for 24h",
                            "no fault lasts longer than the gateway's key retention (24h)"}) {
    EXPECT_TRUE(has(pass.out, words));
  }
  expect_to_fit_a_terminal(pass.out);
}

TEST_F(Explore, FindsTheStallOnAnErrorThatTheGatewayStores) {
  const Output output = explore("inbox-gateway-key", {"--faults", "fail:gateway"});
  EXPECT_EQ(output.code, 1);
  EXPECT_TRUE(has(output.out, "COUNTEREXAMPLE: stall"));
  EXPECT_TRUE(has(output.out, "server-error"));
}

TEST_F(Explore, MapsTheCrashWindows) {
  const Output output = explore("redis-setnx", {"--faults", "crash,drop"});
  EXPECT_TRUE(has(output.out,
                  "                        drop   crash\n"
                  "  after fetch           ok     ok\n"
                  "  before redis-set-nx   ok     ok\n"
                  "  after redis-set-nx    LOST   LOST\n"
                  "  before charge         ok     LOST\n"
                  "  after charge          DOUBLE ok\n"));
  EXPECT_TRUE(has(output.out,
                  "  DOUBLE  an order was charged twice\n  LOST    an order was never charged\n"));
  EXPECT_FALSE(has(output.out, "STALL")) << "the legend explains only the marks in the grid";
  expect_to_fit_a_terminal(explore("layered-bypass", {"--faults", "all"}).out);
}

TEST_F(Explore, PrintsTheSameBytesOnAnyNumberOfThreads) {
  for (const Arguments& flags : {Arguments{"--max-faults", "2", "--faults", "crash,fail,resend"},
                                 Arguments{"--max-faults", "2", "--fail-fast"},
                                 Arguments{"--seeds", "40", "--set", "workload.count=10"}}) {
    const auto on = [&flags](const char* jobs) {
      Arguments all = flags;
      all.insert(all.end(), {"--jobs", jobs});
      return explore("redis-setnx", all).out;
    };
    EXPECT_EQ(on("1"), on("8"));
  }
}

TEST_F(Explore, RandomSearchIsNeverComplete) {
  const Json json = explored("inbox", {"--set", "charge=database", "--seeds", "20"});
  EXPECT_EQ(json["verdict"], "safe");
  EXPECT_EQ(json["complete"], false);
  EXPECT_EQ(json["runs"], 21);
}

TEST_F(Explore, ATimeLimitMakesItInconclusive) {
  const Output cut =
      explore("inbox", {"--set", "charge=database", "--max-faults", "9", "--time-limit", "50ms"});
  EXPECT_EQ(cut.code, 3);
  EXPECT_TRUE(has(cut.out, "the search was stopped before it had finished"));
}

TEST(Monitor, CtrlCInterruptsTheSearch) {
  std::ostringstream err;
  cli::Monitor monitor(err, std::nullopt);
  const harness::SearchControl control = monitor.control(1);
  EXPECT_FALSE(control.interrupted());
  ASSERT_EQ(std::raise(SIGINT), 0);
  ASSERT_EQ(std::raise(SIGINT), 0) << "one interrupt may arrive twice";
  EXPECT_TRUE(control.interrupted());
  EXPECT_FALSE(control.progress) << "this is no terminal";
}

TEST(Monitor, ShowsTheRateAndTheTimeLeft) {
  EXPECT_EQ(cli::progress_line({2, 25'000, 100'000, 0b10}, 5s),
            "2 faults [####            ] 25% 5,000 runs/s, 15s left, lost-order");
}

TEST_F(Explore, RefusesBadFlags) {
  for (const auto& [flags, words] : std::vector<std::pair<Arguments, std::string>>{
           {{"--faults", "crahs"}, R"(did you mean "crash"?)"},
           {{"--max-faults", "1", "--seeds", "2"}, "either --max-faults or --seeds"},
           {{"--max-faults", "11"}, "limit of 10"},
           {{"--jobs", "0"}, "--jobs"},
           {{"--time-limit", "5"}, "a duration with a unit"}}) {
    const Output output = explore("none", flags);
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, words));
  }
}

}  // namespace
}  // namespace idemsim::test::explore_test

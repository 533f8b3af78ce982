// `verify` finds what goes wrong only after hours, in real services whose clock it moves.
#include <gmock/gmock.h>

#include "tests/live/real_servers.hpp"

namespace idemsim::test::long_faults_test {
namespace {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::ElementsAre;

Words command_in(const std::string& language) {
  const std::string source = IDEMSIM_SOURCE_DIR;
  // Go's clock is changed from outside, which must work behind a script too.
  if (language == "Go") return {"sh", "-c", R"("$0" "$1"; exit)", source + "/build/service-go"};
  if (language == "Node") return {"node", source + "/tests/live/service/node/service.js"};
  return {source + "/build/service-python/bin/python", source + "/tests/live/service/consumer.py"};
}

class LongFaults : public WithRealServers {
 protected:
  std::string file_for(const std::string& language, const std::string& recipe) const {
    Json file = Json::parse(R"({"topic": "orders", "group": "payments", "topics": ["instances"],
        "effects": {"charge": {"http": "POST /v1/charges", "idempotency_header": "Idempotency-Key"}}})");
    file["command"] = command_in(language);
    file["command"].push_back(recipe);
    file["setup"] = {{"sql", IDEMSIM_SOURCE_DIR "/tests/live/service/schema.sql"}};
    return write("pay.service.json", file.dump());
  }

  static void expect_one_finding(const Json& result, const std::string& violation,
                                 const std::string& words) {
    ASSERT_THAT(result["violations"], ElementsAre(violation)) << result.dump(1);
    EXPECT_TRUE(has(result["findings"].at(0)["summary"], words));
  }
};

// Only `scripts/test --deep` runs these.
using DeepLongFaults = LongFaults;
class DeepInEachLanguage : public LongFaults, public testing::WithParamInterface<const char*> {};

TEST_F(LongFaults, AKeyThatExpiresAfterADayIsFoundToldAndReplayed) {
  const std::string file = file_for("Python", "setnx");
  const Json result =
      verify(file, {"--faults", "resend", "--fail-fast", "--save", folder / "found"});
  expect_one_finding(result, "double-charge", "a wait of 24h30s");
  const Json& finding = result["findings"].at(0);
  EXPECT_TRUE(has(finding["summary"], "The clock leapt from"));
  const Output replayed = idemsim({"live", finding["path"], "--service", file});
  EXPECT_EQ(replayed.code, 1) << replayed.err;
  EXPECT_THAT(replayed.out,
              testing::ContainsRegex("24h00m3[0-9]s +gateway +CHARGES order [0-9]+ AGAIN"));
}

TEST_F(LongFaults, AGoProgramFollowsTheClock) {
  expect_one_finding(verify(file_for("Go", "keyed"), {"--faults", "resend", "--fail-fast"}),
                     "double-charge", "a wait of 25h");
}

TEST_F(LongFaults, AWaitInRealTimeIsNamedAndIsNeitherAFindingNorSafe) {
  const Json result = verify(file_for("Python", "kernel_timeout"), {"--faults", "reset:gateway"});
  EXPECT_EQ(result["verdict"], "inconclusive");
  ASSERT_EQ(result["not_covered"].size(), 1U) << result.dump(1);
  EXPECT_TRUE(has(result["not_covered"].at(0), "faults and resends of over 2m"));
  EXPECT_TRUE(has(result["not_covered"].at(0), "SO_RCVTIMEO"));
}

TEST_F(DeepLongFaults, ALeapDoesNotHideABudgetOfAttempts) {
  expect_one_finding(
      verify(file_for("Python", "counts_attempts"), {"--faults", "outage:gateway", "--fail-fast"}),
      "lost-order", "for 3h");
}

TEST_F(DeepLongFaults, AListenerOfAnotherTopicMayOutwaitAnOutageButMayNotHang) {
  Json file = Json::parse(contents_of(file_for("Python", "with_shipments")));
  file.update(Json::parse(R"({
      "events": {"shipment": {"topic": "shipments", "record": {"value": {"order": "{order_id}"}}}},
      "effects": {"charge": {"sql": "SELECT count(*) FROM ledger WHERE id = '{order_id}'"},
                  "notice": {"http": "POST /v1/shipments", "times": "at-least-once", "for": "shipment"}}})"));
  const Json hung =
      verify(write("pay.service.json", file.dump()), {"--faults", "drop:gateway", "--fail-fast"});
  expect_one_finding(hung, "stall", "a call with no timeout");

  file["command"].push_back("timeout=5");
  const Json result =
      verify(write("pay.service.json", file.dump()), {"--faults", "outage:gateway"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
}

TEST_F(DeepLongFaults, ANightlyJobRuns) {
  const Json result = verify(file_for("Python", "nightly"), {"--faults", "reset:gateway"});
  EXPECT_THAT(result["violations"], ElementsAre("double-charge")) << result.dump(1);
}

TEST_F(DeepLongFaults, AServiceThatOutlivesItsRecordsIsNotBlamedForAFault) {
  const Output output =
      idemsim({"verify", file_for("Python", "for_a_day"), "--faults", "reset:gateway"});
  EXPECT_EQ(output.code, 2) << output.out;
  EXPECT_TRUE(has(output.err, "may have expired"));
}

TEST_F(DeepLongFaults, AJobWithAFixedRateLeavesOnlyTheTimeOfDayToLeap) {
  const Json result = verify(file_for("Python", "fixed_rate"), {"--faults", "resend"});
  expect_one_finding(result, "double-charge", "a wait of 25h");
  EXPECT_TRUE(has(result["not_covered"].dump(), "A job with a fixed rate"));
}

TEST_P(DeepInEachLanguage, AKeyInRedisExpires) {
  expect_one_finding(verify(file_for(GetParam(), "setnx"), {"--faults", "resend"}), "double-charge",
                     "a wait of 24h30s");
}

TEST_P(DeepInEachLanguage, TheGatewayForgetsItsKey) {
  expect_one_finding(verify(file_for(GetParam(), "keyed"), {"--faults", "resend"}), "double-charge",
                     "a wait of 25h");
}

TEST_P(DeepInEachLanguage, AHandlerThatGivesUpAfterTwoHoursLosesTheOrder) {
  expect_one_finding(
      verify(file_for(GetParam(), "gives_up"), {"--faults", "outage:gateway", "--fail-fast"}),
      "lost-order", "for 3h");
}

INSTANTIATE_TEST_SUITE_P(Deep, DeepInEachLanguage, testing::Values("Python", "Node", "Go"),
                         [](const auto& language) { return language.param; });

}  // namespace
}  // namespace idemsim::test::long_faults_test

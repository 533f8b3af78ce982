// A finding on a real service names the service's own line, and has a fix.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/live/real_servers.hpp"

namespace idemsim::test::explained_findings_test {
namespace {

using Json = nlohmann::json;

class ExplainedFindings : public WithRealServers {
 protected:
  static std::string line_of(const std::string& file, int number) {
    std::istringstream source(contents_of(file));
    std::string line;
    for (; number > 0; --number) std::getline(source, line);
    return line;
  }
  /// The line that the finding names, which must be in that file of the checkout.
  static std::string source_line(const std::string& path, const Json& finding) {
    const std::string file = finding["file"].is_string() ? finding["file"] : "";
    EXPECT_EQ(std::filesystem::weakly_canonical(file),
              std::filesystem::canonical(IDEMSIM_SOURCE_DIR "/" + path))
        << finding["summary"];
    return line_of(file, finding.at("line"));
  }

  Json search_spring(const std::string& strategy, const std::string& faults) const {
    return verify(IDEMSIM_SOURCE_DIR "/examples/live/spring/payments.service.json",
                  {"--set", "strategy=" + strategy, "--set", "charge=gateway", "--set",
                   "client.max_attempts=3", "--faults", faults, "--max-faults", "1", "--fail-fast",
                   "--db", folder / "a.db"})
        .at("findings")
        .at(0);
  }

  std::string python_service(const std::string& handler) const {
    const Json file{
        {"command",
         {IDEMSIM_SOURCE_DIR "/build/service-python/bin/python",
          IDEMSIM_SOURCE_DIR "/tests/live/service/consumer.py", handler}},
        {"topic", "orders"},
        {"group", "payments"},
        {"effects",
         {{"charge", {{"http", "POST /v1/charges"}, {"idempotency_header", "Idempotency-Key"}}}}}};
    return write("pay.service.json", file.dump());
  }
};
using DeepExplainedFindings = ExplainedFindings;

TEST_F(ExplainedFindings, ALostOrderOfTheSpringConsumerNamesTheKeyThatWasSetTooEarly) {
  const Json finding = search_spring("redis-setnx-no-release", "fail:gateway");
  EXPECT_EQ(finding["violation"], "lost-order");
  EXPECT_TRUE(
      has(source_line("examples/live/spring/src/main/java/payments/RedisRecipes.java", finding),
          R"(setIfAbsent("processed_events:")"));
  EXPECT_TRUE(has(finding["summary"], "from PaymentListener.java:"));
  EXPECT_TRUE(has(finding["fix"]["description"], "marks the order as done before the work"));
  EXPECT_EQ(finding["fix"]["is_checked"], false);
  for (const char* format : {"text", "md"}) {
    EXPECT_TRUE(has(idemsim({"report", folder / "a.db", "--format", format}).out,
                    "payments/RedisRecipes.java:" + finding["line"].dump()));
  }

  // The same search has left lines unreached, but not the one at which the gateway's error threw.
  const Json result = Json::parse(idemsim({"report", folder / "a.db", "--format", "json"}).out);
  std::string unreached;
  for (const Json& place : result.at("unreached_lines")) {
    const std::string file = place.at("file");
    EXPECT_NE(file, "payments/Main.java");
    unreached += line_of(IDEMSIM_SOURCE_DIR "/examples/live/spring/src/main/java/" + file,
                         place.at("line")) +
                 "\n";
  }
  EXPECT_TRUE(has(unreached, "redis.delete("));
  EXPECT_FALSE(has(unreached, R"(setIfAbsent("processed_events:")"));
  EXPECT_FALSE(has(unreached, "the gateway said"));
  for (const char* format : {"text", "md", "html"})
    EXPECT_TRUE(
        has(idemsim({"report", folder / "a.db", "--format", format}).out, "No run reached"));
}

TEST_F(DeepExplainedFindings, ADoubleChargeOfTheSpringConsumerNamesTheSecondRequest) {
  const Json finding = search_spring("none", "reset:gateway");
  EXPECT_EQ(finding["violation"], "double-charge");
  EXPECT_TRUE(has(source_line("examples/live/spring/src/main/java/payments/Charges.java", finding),
                  "http.send("));
  EXPECT_TRUE(has(finding["fix"]["java"], R"(.header("Idempotency-Key", )"));
  EXPECT_EQ(finding["fix"]["is_checked"], true);
}

TEST_F(ExplainedFindings, ADoubleChargeInPythonNamesTheSecondRequest) {
  const Json finding =
      verify(python_service("random_key"),
             {"--faults", "reset:gateway", "--fail-fast", "--db", folder / "a.db"})["findings"]
          .at(0);
  EXPECT_TRUE(has(source_line("tests/live/service/consumer.py", finding), "urlopen("));
  EXPECT_TRUE(has(finding["fix"]["description"], "key changes between attempts"));
  EXPECT_EQ(finding["fix"]["is_checked"], true);
  const std::string text = idemsim({"report", folder / "a.db"}).out;
  EXPECT_TRUE(has(text, "logs: charging <730"));
  EXPECT_TRUE(has(text, "Fix: "));
  EXPECT_FALSE(has(text, "passes"));
}

TEST_F(DeepExplainedFindings, ADoubleChargeInNodeNamesTheSecondRequest) {
  const Json file{
      {"command", {"node", IDEMSIM_SOURCE_DIR "/tests/live/service/node/service.js", "setnx"}},
      {"topic", "orders"},
      {"group", "payments"},
      {"effects", {{"charge", {{"http", "POST /v1/charges"}}}}}};
  const Json finding = verify(write("pay.service.json", file.dump()),
                              {"--faults", "lose-data:redis,resend", "--fail-fast"})["findings"]
                           .at(0);
  EXPECT_TRUE(has(source_line("tests/live/service/node/gateway.js", finding), "await fetch("));
}

TEST_F(DeepExplainedFindings, AKeyThatDoesNotHelpIsNotCalledChecked) {
  const Json fix =
      verify(python_service("setnx"), {"--faults", "resend", "--fail-fast"})["findings"].at(
          0)["fix"];
  EXPECT_EQ(fix["is_checked"], false);
  EXPECT_TRUE(has(fix["evidence"], "This alone is not enough"));
}

TEST_F(DeepExplainedFindings, ATimeoutIsCheckedByClosingTheSilentConnection) {
  const Json fix =
      verify(python_service("timeouts"), {"--faults", "drop:gateway", "--fail-fast"})["findings"]
          .at(0)["fix"];
  EXPECT_TRUE(has(fix["description"], "no timeout"));
  EXPECT_EQ(fix["is_checked"], true) << fix;
}

}  // namespace
}  // namespace idemsim::test::explained_findings_test

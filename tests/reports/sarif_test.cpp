#include "reports/data/sarif.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/command_line.hpp"

namespace idemsim::test::sarif_test {
namespace {

using nlohmann::json;

class Sarif : public InFolder {};

TEST_F(Sarif, PutsAFindingOnItsLineAndTheVerdictOnTheConsole) {
  const std::string handler =
      write("my #1.lua", "function handle(record)\n\n  charge(record)\nend\n");
  const Output output = idemsim({"verify", handler, "--faults", "crash", "--effort", "quick",
                                 "--no-fixes", "--out", folder / "found.sarif"});
  EXPECT_THAT(output.err, testing::HasSubstr("VIOLATED"));
  const json result =
      json::parse(contents_of(folder / "found.sarif")).at("runs").at(0).at("results").at(0);
  EXPECT_EQ(result.at("ruleId"), "double-charge");
  const json& location = result.at("locations").at(0).at("physicalLocation");
  EXPECT_EQ(location.at("region").at("startLine"), 3);
  EXPECT_THAT(location.at("artifactLocation").at("uri").get<std::string>(),
              testing::AllOf(testing::StartsWith("file:///"), testing::EndsWith("/my%20%231.lua")));
}

TEST_F(Sarif, AUsersTextIsNeitherALinkNorAnArgument) {
  reports::VerifyDocument document;
  document.result.verdict = Verdict::violated;
  document.findings.push_back({.summary = "[a](https://b) {0} \xff"});
  EXPECT_EQ(json::parse(reports::verify_sarif(document))
                .at("runs")
                .at(0)
                .at("results")
                .at(0)
                .at("message")
                .at("text"),
            R"(\[a\](https://b) {{0}} \\xff)");
}

TEST_F(Sarif, ASearchThatWasCutShortIsNoSuccess) {
  reports::VerifyDocument document;
  document.result.verdict = Verdict::inconclusive;
  EXPECT_EQ(json::parse(reports::verify_sarif(document))
                .at("runs")
                .at(0)
                .at("invocations")
                .at(0)
                .at("executionSuccessful"),
            false);
}

}  // namespace
}  // namespace idemsim::test::sarif_test

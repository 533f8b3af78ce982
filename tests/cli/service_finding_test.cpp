// A finding from a real service is never simulated.
#include "harness/format/scenario/service_finding.hpp"

#include "harness/format/scenario/scenario_file.hpp"
#include "tests/support/command_line.hpp"

namespace idemsim::test::service_finding_test {
namespace {

using ServiceFindings = InFolder;

// As version 0.1 saved it. The recipe `none` passes this script.
constexpr const char* unmarked = R"({
  "format": 1,
  "name": "pay-lost-order",
  "description": "An order is lost without being charged after this fault: fail before charge.",
  "strategy": "none",
  "workload": {"orders": [{"id": "730000012", "amount": 4999, "partition": 0, "at": "0s"}]},
  "script": [{"when": {"before": "charge", "order": "730000012"}, "do": "fail"}]
})";

TEST_F(ServiceFindings, AreRefusedByEveryCommandThatSimulates) {
  const std::string service = write("pay.service.json", "{}");
  const std::string marked = harness::with_its_service(unmarked, "../pay.service.json", {});
  for (const auto& [text, named] : std::vector<std::pair<std::string, std::string>>{
           {marked, shell_word(service)}, {unmarked, "NAME.service.json"}}) {
    const std::string path = write("found/a.json", text);
    for (const std::vector<std::string>& command :
         std::vector<std::vector<std::string>>{{"run", path},
                                               {"run", path, "--strategy", "inbox"},
                                               {"check", folder / "found", "--expect", "safe"},
                                               {"explain", path},
                                               {"explore", path},
                                               {"compare", folder / "found"},
                                               {"sweep", path, "--vary", "seed=1,2"},
                                               {"verify", path}}) {
      const Output output = idemsim(command);
      EXPECT_EQ(output.code, 2) << command.front();
      EXPECT_TRUE(has(output.err, "idemsim live " + shell_word(path) + " --service " + named));
    }
  }
}

TEST_F(ServiceFindings, OpenForAServiceWithTheTimeThatTheyNeedToSettle) {
  using namespace std::chrono_literals;
  const harness::ScenarioFile file(harness::with_its_service(unmarked, "a \"b\".json", 32s), "a",
                                   harness::PlayedOn::service);
  EXPECT_EQ(file.read().script.size(), 1U);
  EXPECT_EQ(harness::settle_time_in(file.root()), 32s);
}

TEST_F(ServiceFindings, KeepTheCasesThatTheyStandFor) {
  using namespace std::chrono_literals;
  const std::vector<harness::FailedCase> cases{
      {"double-charge", "one-order", {{"reset after charge @1f", 0s}, {"outage @2e", 25h + 500ms}}},
      {"repeated-effect: a \"b\"", "resent-event"}};
  const harness::ScenarioFile file(harness::with_its_service(unmarked, "a.json", {}, cases), "a",
                                   harness::PlayedOn::service);
  EXPECT_EQ(file.read().script.size(), 1U);
  EXPECT_EQ(harness::failed_cases_in(file.root()), cases);
}

TEST_F(ServiceFindings, AreNotConfusedWithAScenarioThatHasLongIds) {
  const std::string path = write("a.json", R"({"description": "An order is sent once",
      "workload": {"orders": [{"id": "730000012"}]}})");
  EXPECT_EQ(idemsim({"run", path}).code, 0);
}

}  // namespace
}  // namespace idemsim::test::service_finding_test

// `verify` with no hint, on handlers with one bug each, on their repairs, and on correct handlers.
#include "studies/verify/verify.hpp"

#include <filesystem>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "harness/engine/executor/simulated_executor.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::verify_test {
namespace {

using namespace std::chrono_literals;
using studies::Cause;
using studies::Verification;
using studies::VerifyFinding;
using studies::VerifyRequest;
using Words = std::vector<std::string>;

struct Sample {
  std::string name;
  std::string charge;
  Violation violation;
  /// The text to replace, and its repair.
  std::string bug;
  std::string repair;
};

void PrintTo(const Sample& sample, std::ostream* out) { *out << sample.name; }

std::string test_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

class VerifySample : public InFolder, public testing::WithParamInterface<Sample> {};

TEST_P(VerifySample, FindsTheBugAndNotInItsRepair) {
  const Sample& sample = GetParam();
  const auto findings_in = [&](const std::string& source) {
    VerifyRequest request = request_for(write("mine.lua", source), {"charge=" + sample.charge});
    // Its twenty calls for each order make the whole search take minutes.
    if (sample.name == "many-calls") request.faults = faults_named("crash");
    // Their repairs rely on the gateway's key alone, which is kept for a day.
    if (sample.name == "server-error" || sample.name == "time-bucket") request.longest = 23h;
    return count_of(verified(request), sample.violation, Cause::handler);
  };
  const std::string source = contents_of(sample_handlers() / "samples" / (sample.name + ".lua"));
  ASSERT_TRUE(has(source, sample.bug));
  EXPECT_GT(findings_in(source), 0U);
  EXPECT_EQ(findings_in(boost::replace_first_copy(source, sample.bug, sample.repair)), 0U);
}

INSTANTIATE_TEST_SUITE_P(
    Each, VerifySample,
    testing::Values(
        Sample{"key-amount", "database", Violation::lost_order, "record.amount", "record.order_id"},
        Sample{"shared-field", "database", Violation::lost_order, "\"inbox\", current",
               "\"inbox\", record.order_id"},
        Sample{"declined", "gateway", Violation::lost_order, "blocked = true", ""},
        Sample{"deadlock", "database", Violation::lost_order, " and err.kind ~= \"deadlock\"", ""},
        Sample{"server-error", "gateway", Violation::double_charge,
               "charge(record, new_id()) return", "return park()"},
        Sample{"lettuce-replay", "gateway", Violation::lost_order, "then return end", "then end"},
        Sample{"millis-times", "gateway", Violation::double_charge,
               "now() - row.since < 30 * millis(\"1m\")", "row"},
        Sample{"bare-limit", "gateway", Violation::double_charge, "now() - row.since < 1800000",
               "row"},
        Sample{"time-bucket", "gateway", Violation::double_charge, "(now() // 86400000)", "1"},
        Sample{"many-calls", "gateway", Violation::lost_order, "{s = \"done\"}", "{s = \"step\"}"}),
    [](const auto& each) { return test_name(each.param.name); });

// The first line of each of these files gives its kind of charge. If the handler relies on the
// gateway's key alone, it also keeps the faults within the day for which that key is kept.
Verification verified_file(const std::filesystem::path& path) {
  const std::string source = contents_of(path);
  const bool database = source.starts_with("-- charge: database");
  VerifyRequest request =
      request_for(path.string(), {database ? "charge=database" : "charge=gateway"});
  if (source.starts_with("-- charge: gateway; longest fault: 23h")) request.longest = 23h;
  return verified(request);
}

Words names_in(const char* folder, const char* extension) {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(sample_handlers() / folder)) {
    if (entry.path().extension() == extension) names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

class VerifyBuggy : public testing::TestWithParam<std::string> {};

TEST_P(VerifyBuggy, FindsWhatItsScenarioProvesAndPassesTheRepair) {
  const std::string stem = (sample_handlers() / "buggy" / GetParam()).string();
  EXPECT_EQ(idemsim({"check", stem + ".json"}).code, 0);
  const auto proof =
      harness::SimulatedExecutor().run(harness::ScenarioFile::load(stem + ".json").read());
  const Verification buggy = verified_file(stem + ".lua");
  EXPECT_GT(count_of(buggy, proof.violations().at(0), Cause::handler), 0U) << buggy.summary;
  const Verification repaired = verified_file(stem + ".fixed.lua");
  EXPECT_EQ(repaired.verdict, Verdict::safe) << repaired.summary;
}

INSTANTIATE_TEST_SUITE_P(Each, VerifyBuggy, testing::ValuesIn(names_in("buggy", ".json")),
                         [](const auto& each) { return test_name(each.param); });

class VerifyCorrect : public testing::TestWithParam<std::string> {};

TEST_P(VerifyCorrect, RaisesNoFalseAlarm) {
  const Verification result = verified_file(sample_handlers() / "correct" / (GetParam() + ".lua"));
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
  EXPECT_TRUE(result.complete);
  EXPECT_EQ(result.unreached_lines, std::vector<SourceLine>());
}

INSTANTIATE_TEST_SUITE_P(Each, VerifyCorrect, testing::ValuesIn(names_in("correct", ".lua")),
                         [](const auto& each) { return test_name(each.param); });

TEST(VerifyInFullOnTheKeyAlone, FindsTheDoubleChargeAfterADay) {
  VerifyRequest request = request_for(sample_handlers() / "correct" / "lock-and-retry.lua");
  request.faults = faults_named("crash");
  const Verification result = verified(request);
  ASSERT_GT(count_of(result, Violation::double_charge, Cause::handler), 0U);
  EXPECT_GT(result.findings.front().counterexample.scenario.script.at(0).restart_after, 23h);
}

TEST(VerifyInFullOnTheKeyAlone, RewindsNoFurtherThanTheLongestFault) {
  VerifyRequest request = request_for(sample_handlers() / "correct" / "lock-and-retry.lua");
  request.faults = faults_named("rewind");
  EXPECT_EQ(verified(request).verdict, Verdict::violated);
  request.longest = 23h;
  EXPECT_EQ(verified(request).verdict, Verdict::safe);
}

class VerifyInFull : public InFolder {
 protected:
  static std::string sample(const std::string& name) {
    return sample_handlers() / "samples" / name;
  }
};

TEST_F(VerifyInFull, TheShippedGatewayHandlerPassesAndItsLimitIsTheGatewaysMemory) {
  const Verification result = verified(request_with_defaults("safe-gateway-charge"));
  EXPECT_EQ(result.verdict, Verdict::safe);
  EXPECT_EQ(result.depends_on, Words());
  EXPECT_EQ(result.default_policy_loses_an_order, true);
  ASSERT_FALSE(result.findings.empty());
  EXPECT_EQ(count_of(result, Violation::double_charge, Cause::limit), result.findings.size());
  const Duration length = result.findings.front().counterexample.scenario.script.at(0).duration;
  EXPECT_GE(length, 24h);
  EXPECT_LE(length, 24h + 5min);
  for (const studies::PlayedFaults& played : result.bound) EXPECT_LT(played.longest, length);
  EXPECT_TRUE(has(result.summary, "of up to 24h"));
  EXPECT_FALSE(has(result.summary, "151h"));
}

TEST_F(VerifyInFull, SpringsDefaultErrorHandlerIsTheSettingsFaultAndHasAFix) {
  const std::string handler = sample("default-handler.lua");
  EXPECT_EQ(verified(request_for(handler, {"charge=database"})).verdict, Verdict::safe);

  VerifyRequest request = request_with_defaults(handler, {"charge=database"});
  request.find_fixes = true;
  const Verification result = verified(request);
  ASSERT_EQ(result.findings.size(), 1U);
  const VerifyFinding& finding = result.findings.front();
  EXPECT_EQ(finding.violation, Violation::lost_order);
  EXPECT_EQ(finding.cause, Cause::settings);
  ASSERT_TRUE(finding.fix);
  EXPECT_EQ(finding.fix->handler, "");
  EXPECT_EQ(finding.fix->settings.at(0), "client.max_attempts=unlimited");
  EXPECT_TRUE(has(finding.fix->java, "new DefaultErrorHandler("));
  const std::string repaired = write("mine.lua", contents_of(handler) + finding.fix->lua);
  EXPECT_EQ(verified(request_with_defaults(repaired, {"charge=database"})).verdict, Verdict::safe);
}

TEST_F(VerifyInFull, BadSettingsDoNotHideTheHandlersBugAndEachHasItsFix) {
  // A file this long gets no edits, so the shipped handler is the last resort.
  const std::string handler =
      write("mine.lua", contents_of(sample("key-amount.lua")) + std::string(1'001, '\n'));
  VerifyRequest request = request_with_defaults(handler, {"charge=database"});
  request.find_fixes = true;
  const Verification result = verified(request);
  EXPECT_EQ(count_of(result, Violation::lost_order, Cause::settings), 1U);
  ASSERT_GT(count_of(result, Violation::lost_order, Cause::handler), 0U);
  const VerifyFinding& first = result.findings.front();
  EXPECT_TRUE(first.counterexample.scenario.script.empty());
  ASSERT_TRUE(first.fix);
  EXPECT_EQ(first.fix->handler, "safe-database-charge");
  const auto of_the_settings =
      std::ranges::find(result.findings, Cause::settings, &VerifyFinding::cause);
  ASSERT_TRUE(of_the_settings->fix);
  EXPECT_TRUE(of_the_settings->fix->is_partial);
  EXPECT_EQ(of_the_settings->fix->settings.at(0), "client.max_attempts=unlimited");
}

TEST_F(VerifyInFull, SaysWhichFaultsParkAnOrder) {
  const Verification result = verified(request_for(sample("park-second.lua")));
  EXPECT_EQ(result.verdict, Verdict::safe);
  EXPECT_EQ(std::ranges::count(result.parked_by, "fail before charge"), 1);
}

TEST_F(VerifyInFull, SaysWhenSafetyDependsOnTheHttpClient) {
  const Verification result = verified(request_with_defaults("claim-and-park"));
  EXPECT_EQ(result.verdict, Verdict::safe);
  ASSERT_EQ(result.depends_on.size(), 1U);
  EXPECT_TRUE(has(result.summary, "HTTP client"));
}

TEST_F(VerifyInFull, FindsHowLongAFaultMustLast) {
  const Verification result = verified(request_for(sample("bare-limit.lua")));
  // It also retries a declined card for ever, once it has taken the claim over.
  ASSERT_EQ(count_of(result, Violation::double_charge, Cause::handler), 1U);
  EXPECT_EQ(result.findings.front().line, 9);
  EXPECT_TRUE(has(result.findings.front().summary, "30m"));
}

TEST_F(VerifyInFull, APoisonRecordInsidePollIsTheSettingsFault) {
  VerifyRequest request =
      request_for("inbox", {"charge=database", "client.deserializer_throws=true"});
  request.faults = faults_named("crash");
  request.find_fixes = true;
  const Verification result = verified(request);
  ASSERT_EQ(count_of(result, Violation::stall, Cause::settings), 1U);
  ASSERT_TRUE(result.findings.front().fix);
  EXPECT_EQ(result.findings.front().fix->settings, Words{"client.deserializer_throws=false"});
}

class VerifyQuickly : public InFolder {
 protected:
  VerifyRequest database_handler(std::string_view source, std::string_view faults) const {
    VerifyRequest request = request_for(write("mine.lua", source), {"charge=database"});
    request.faults = faults_named(faults);
    request.longest = 10s;
    return request;
  }
};

constexpr std::string_view gives_up_on_the_second_error = R"(local failures = {}
function handle(record)
  local ok, err = pcall(function()
    local tx = db.begin()
    if tx:insert_if_absent("inbox", record.order_id) then charge(record, tx) end
    tx:commit()
  end)
  if ok then return end
  failures[record.order_id] = (failures[record.order_id] or 0) + 1
  if failures[record.order_id] > 1 then
    return
  end
  error(err)
end
local function never_called()
  print("dead code")
end
)";

TEST_F(VerifyQuickly, PairsOfFaultsReachWhatNoSingleFaultDoes) {
  VerifyRequest request = database_handler(gives_up_on_the_second_error, "fail:database");
  request.max_faults = 1;
  const Verification singles = verified(request);
  EXPECT_EQ(singles.unreached_lines, (std::vector<SourceLine>{{.line = 11}, {.line = 16}}));

  request.max_faults.reset();
  const Verification further = verified(request);
  EXPECT_EQ(further.unreached_lines, std::vector{SourceLine{.line = 16}});
  ASSERT_GT(count_of(further, Violation::lost_order, Cause::handler), 0U);
  EXPECT_EQ(further.findings.front().line, 11);
  EXPECT_EQ(further.findings.front().counterexample.faults, 2U);
}

TEST_F(VerifyQuickly, TwoBugsWithOneViolationAreTwoFindings) {
  const Verification result = verified(database_handler(R"(function handle(record)
  if record.amount == 777 then return end
  if not db.insert_if_absent("seen", record.order_id) then return end
  charge(record)
end)",
                                                        "crash"));
  ASSERT_EQ(count_of(result, Violation::lost_order, Cause::handler), 2U);
  EXPECT_EQ(result.findings.at(0).line, 2);
  EXPECT_EQ(result.findings.at(1).line, 3);
}

TEST_F(VerifyQuickly, ASecondPaymentIsTriedOnlyIfTheSettingsSaySo) {
  VerifyRequest request = request_for("inbox", {"charge=database"});
  request.max_faults = 0;
  EXPECT_EQ(verified(request).verdict, Verdict::safe);
  request.settings.push_back(harness::parse_override("workload.second_payment_share=0.1"));
  EXPECT_EQ(verified(request).violations, std::vector{Violation::lost_order});
}

TEST_F(VerifyQuickly, FaultsThatStrikeNothingProveNothing) {
  VerifyRequest request = request_for("inbox", {"charge=database"});
  request.faults = faults_named("outage:redis");
  EXPECT_EQ(verified(request).verdict, Verdict::inconclusive);
}

TEST_F(VerifyQuickly, RunsThatDoNotFinishAreNotCovered) {
  VerifyRequest request = request_for("inbox", {"charge=database", "max_events=25"});
  request.faults = faults_named("crash");
  request.longest = 10s;
  const Verification result = verified(request);
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_FALSE(result.complete);
  EXPECT_FALSE(result.not_covered.empty());
}

TEST_F(VerifyQuickly, AHandlerThatDoesNotLoadOrNeverReturnsGetsAnErrorWithItsLine) {
  for (const char* line :
       {"  charge(record", "  while true do end", "  while true do sleep('1s') end",
        "  sleep('30d')", "  while true do db.select('t', 'k') end"}) {
    const Output output = idemsim(
        {"verify", write("mine.lua", fmt::format("function handle(record)\n{} end", line))});
    EXPECT_EQ(output.code, 2) << line;
    EXPECT_TRUE(has(output.err, "mine.lua:2:"));
    EXPECT_EQ(output.out, "");
  }
}

TEST_F(VerifyQuickly, RefusesSettingsThatWouldChangeTheWorlds) {
  for (const char* setting : {"workload.count=5", "script=[]", "group.members=A"})
    EXPECT_THROW(verified(request_for("inbox", {setting})), InputError) << setting;
}

TEST_F(VerifyInFull, PrintsTheSameBytesForAnyNumberOfThreads) {
  const auto with_jobs = [](const char* jobs) {
    return idemsim({"verify", "redis-setnx", "--max-duration", "2m", "--no-fixes", "--format",
                    "json", "--jobs", jobs})
        .out;
  };
  const std::string one = with_jobs("1");
  EXPECT_TRUE(has(one, "lost-order"));
  EXPECT_EQ(with_jobs("7"), one);
}

TEST(SampleInputs, ARunThatTestsNothingIsNotSafeInAnyCommand) {
  for (const char* name : {"nothing-sent.json", "no-effect.json"}) {
    const std::string path = sample_handlers() / "samples" / name;
    EXPECT_EQ(idemsim({"run", path}).code, 3) << name;
    EXPECT_EQ(idemsim({"explore", path, "--max-faults", "0"}).code, 3) << name;
  }
  EXPECT_EQ(idemsim({"run", "baseline"}).code, 0);
}

TEST(SampleInputs, AParkThatFailsLosesTheOrder) {
  const Output output =
      idemsim({"run", (sample_handlers() / "samples" / "park-on-error.json").string()});
  EXPECT_EQ(output.code, 1);
  EXPECT_TRUE(has(output.out, "lost-order"));
}

TEST(SampleInputs, ExploreFindsWhatNeedsOnlyOneOrder) {
  for (const auto& [name, charge, faults] : {std::tuple("deadlock", "database", "fail"),
                                             std::tuple("lettuce-replay", "gateway", "reset"),
                                             std::tuple("bare-limit", "gateway", "outage:database"),
                                             std::tuple("many-calls", "gateway", "crash")}) {
    const std::string handler = sample_handlers() / "samples" / (std::string(name) + ".lua");
    EXPECT_EQ(idemsim({"explore", "baseline", "--strategy", handler, "--set",
                       std::string("charge=") + charge, "--max-duration", "1h", "--faults", faults})
                  .code,
              1)
        << name;
  }
}

TEST(SampleInputs, TheMapShowsWhichFaultsParkAnOrder) {
  const Output output =
      idemsim({"explore", "baseline", "--strategy",
               (sample_handlers() / "samples" / "park-second.lua").string(), "--faults", "fail"});
  EXPECT_EQ(output.code, 0);
  EXPECT_TRUE(has(output.out, "park    "));
}

}  // namespace
}  // namespace idemsim::test::verify_test

// `verify` on bugs that need more than one fault in a small world: another workload, a second
// fault, a job, or something that an operator does.
#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "studies/verify/classifier.hpp"
#include "tests/support/command_line.hpp"
#include "tests/support/searching.hpp"
#include "tests/support/verifying.hpp"

namespace idemsim::test::verify_depth_test {
namespace {

using namespace std::chrono_literals;
using studies::Cause;
using studies::Effort;
using studies::Verification;
using studies::VerifyRequest;
using testing::HasSubstr;

std::string path_of(const std::string& name) {
  return sample_handlers() / "depth" / (name + ".lua");
}

VerifyRequest request_of(const std::string& path, const std::string& charge) {
  VerifyRequest request = request_for(path, {"charge=" + charge});
  // The one with no charge takes a lease every two minutes of an outage. No retry can then be
  // skipped, and the usual search takes minutes.
  if (charge == "none") request.effort = Effort::quick;
  // Its repair relies on the receiver's key alone, which is kept for a day.
  if (charge == "none") request.longest = 23h;
  return request;
}

struct DeepBug {
  std::string name;
  std::string charge;
  Violation violation;
  /// The text to replace, and its repair.
  std::string bug;
  std::string repair;
};

void PrintTo(const DeepBug& sample, std::ostream* out) { *out << sample.name; }

class VerifyDepth : public InFolder, public testing::WithParamInterface<DeepBug> {};

TEST_P(VerifyDepth, FindsTheBug) {
  const DeepBug& sample = GetParam();
  const Verification result = verified(request_of(path_of(sample.name), sample.charge));
  EXPECT_GT(count_of(result, sample.violation, Cause::handler), 0U) << result.summary;
  EXPECT_TRUE(result.complete);
}

TEST_P(VerifyDepth, PassesTheRepair) {
  const DeepBug& sample = GetParam();
  const std::string source = contents_of(path_of(sample.name));
  ASSERT_TRUE(has(source, sample.bug));
  const std::string repaired =
      write("mine.lua", boost::replace_first_copy(source, sample.bug, sample.repair));
  const Verification result = verified(request_of(repaired, sample.charge));
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
}

INSTANTIATE_TEST_SUITE_P(
    Each, VerifyDepth,
    testing::Values(
        DeepBug{"cancel-no-tombstone", "gateway", Violation::double_charge,
                R"(not db.select("payments", id))",
                R"(db.insert_if_absent("payments", id, {status = "CANCELLED"}))"},
        DeepBug{"refund-deletes-row", "gateway", Violation::double_charge,
                R"(db.delete("payments", id))",
                R"(db.update("payments", id, {status = "REFUNDED"}))"},
        DeepBug{
            "promo-write-skew", "database", Violation::broken_invariant, "if #tx:scan",
            R"(tx:insert_if_absent("locks", "promo") tx:select_for_update("locks", "promo") if #tx:scan)"},
        DeepBug{
            "crash-in-retry", "gateway", Violation::lost_order,
            R"(db.update("payments", id, {status = "RETRYING"}, {where = {status = "FAILED"}}))",
            ""},
        DeepBug{"memory-retry-queue", "gateway", Violation::lost_order, "queue[id] = true",
                "error(err)"},
        DeepBug{"reconciler-own-key", "gateway", Violation::double_charge, R"("reconcile-" .. id)",
                "id"},
        DeepBug{"offset-key", "database", Violation::lost_order,
                R"(record.partition .. ":" .. record.offset)", "record.order_id"},
        DeepBug{
            "replica-read", "database", Violation::double_charge,
            "charge(record, tx)\n    tx:insert_if_absent(\"settled\", record.order_id)",
            R"(if tx:insert_if_absent("settled", record.order_id) then charge(record, tx) end)"},
        DeepBug{"batch-lease", "none", Violation::repeated_effect, "order(id))", "order(id), id)"}),
    [](const auto& each) { return boost::replace_all_copy(each.param.name, "-", "_"); });

class VerifyInFullDepth : public InFolder {};

TEST_F(VerifyInFullDepth, AWorkerThatChargesInAJobIsSafe) {
  const Verification result = verified(request_of(path_of("intent-worker"), "database"));
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
  ASSERT_TRUE(result.recoveries && result.generated);
  EXPECT_THAT(result.summary, HasSubstr("put a second fault into the recovery from the first"));
  // Those runs are a choice, so the bound must not claim every pair.
  for (const studies::PlayedFaults& played : result.bound) EXPECT_LE(played.max_faults, 1U);
}

TEST_F(VerifyInFullDepth, AGeneratedFailureIsShrunkToTheTwoRecordsThatItNeeds) {
  VerifyRequest request = request_of(path_of("cancel-no-tombstone"), "gateway");
  request.faults = faults_named("lose-data");
  const Verification result = verified(request);
  ASSERT_FALSE(result.findings.empty());
  EXPECT_EQ(result.findings.front().world, "generated");
  const harness::Scenario& scenario = result.findings.front().counterexample.scenario;
  EXPECT_TRUE(scenario.script.empty());
  ASSERT_EQ(scenario.workload.size(), 2U);
  EXPECT_LE(scenario.workload.last_arrival(), Time(2s));
  for (const Payment& record : scenario.workload.listed) EXPECT_EQ(record.amount, Cents{4999});
}

TEST_F(VerifyInFullDepth, ALuaErrorThatOnlyAGeneratedWorkloadReachesNamesItsRecords) {
  const std::string handler = write("mine.lua", R"(function handle(record)
      if record.key ~= record.order_id then return record.nothing end
      pcall(charge, record, record.order_id)
    end)");
  const auto verify_under = [&handler](const std::string& faults) {
    return idemsim({"verify", handler, "--faults", faults, "--max-duration", "1m", "--no-fixes",
                    "--set", "charge=database"});
  };
  const Output alone = verify_under("lose-data");
  EXPECT_EQ(alone.code, 2);
  EXPECT_THAT(alone.err, HasSubstr("mine.lua:2:"));
  EXPECT_THAT(alone.err, HasSubstr("records: order"));

  // The key means nothing to the database, so a resend is charged again.
  const Output beside_a_finding = verify_under("resend");
  EXPECT_EQ(beside_a_finding.code, 1) << beside_a_finding.err;
  EXPECT_THAT(beside_a_finding.out, HasSubstr("double-charge"));
  EXPECT_THAT(beside_a_finding.out, HasSubstr("mine.lua:2:"));
}

TEST_F(VerifyInFullDepth, ALuaErrorAfterAFaultDoesNotHideADeeperBug) {
  std::string source = contents_of(path_of("refund-deletes-row"));
  boost::replace_first(source, "not row or ", "");
  boost::replace_first(source, "if not row then return end", "");
  const Verification result = verified(request_of(write("mine.lua", source), "gateway"));
  EXPECT_GT(count_of(result, Violation::lua_error, Cause::handler), 0U);
  EXPECT_GT(count_of(result, Violation::double_charge, Cause::handler), 0U);
}

TEST_F(VerifyInFullDepth, TheRecoveryFromACrashOfADayGetsASecondFault) {
  std::string source = contents_of(IDEMSIM_SOURCE_DIR "/examples/handlers/safe-gateway-charge.lua");
  // It takes a failed look-up of an old order for the answer that there is no charge.
  boost::replace_first(source, "return park()",
                       "local ok, n = pcall(gateway.find, record) if ok and n > 0 then return end");
  VerifyRequest request = request_for(write("mine.lua", source));
  request.faults = faults_named("crash,fail");
  EXPECT_GT(count_of(verified(request), Violation::double_charge, Cause::handler), 0U);
  request.max_faults = 1;
  EXPECT_EQ(verified(request).verdict, Verdict::safe);
}

TEST_F(VerifyInFullDepth, ACacheThatMixesEventIdsWithOrderIdsLosesAnOrder) {
  for (const auto& [read, written] :
       {std::pair("event_id", "order_id"), std::pair("order_id", "event_id")}) {
    VerifyRequest request = request_for(write("mine.lua", fmt::format(R"(local seen = {{}}
        function handle(record)
          if seen[record.{}] then return end
          local tx = db.begin()
          if tx:insert_if_absent("inbox", record.order_id) then charge(record, tx) end
          tx:commit()
          seen[record.{}] = true
        end)",
                                                                      read, written)),
                                        {"charge=database"});
    request.max_faults = 0;
    EXPECT_EQ(count_of(verified(request), Violation::lost_order, Cause::handler), 1U) << read;
  }
}

TEST_F(VerifyInFullDepth, ReadingFromTheLatestOffsetLosesAnOrderOfANewPartition) {
  VerifyRequest request =
      request_for("safe-database-charge", {"consumer.auto.offset.reset=latest"});
  request.faults = faults_named("add-partitions");
  EXPECT_EQ(count_of(verified(request), Violation::lost_order, Cause::settings), 1U);
}

TEST_F(VerifyInFullDepth, AnInvariantThatOnlyALimitBreaksIsALimitForEveryOrderOfAPoll) {
  const std::string source =
      contents_of(IDEMSIM_SOURCE_DIR "/examples/handlers/safe-gateway-charge.lua") + R"(
      invariant("one charge each", function(orders)
        for _, record in ipairs(orders) do if gateway.find(record) > 1 then return false end end
        return true
      end))";
  VerifyRequest request = request_for(write("mine.lua", source));
  request.faults = faults_named("pause");
  const Verification result = verified(request);
  EXPECT_GT(count_of(result, Violation::broken_invariant, Cause::limit), 0U);
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
}

TEST_F(VerifyInFullDepth, AHandlerThatOnlyLooksUpItsChargeGetsNoCancellation) {
  VerifyRequest request = request_for(write("mine.lua", R"(function handle(record)
      if gateway.find(record) == 0 then pcall(charge, record, record.payment_id) end
    end)"));
  request.max_faults = 0;
  const Verification result = verified(request);
  EXPECT_EQ(std::ranges::count(result.worlds, "cancellation", &studies::SearchedWorld::name), 0);
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
}

TEST_F(VerifyInFullDepth, APauseAtOneListenersCommitIsALimitForTheOtherListener) {
  const std::string shipped =
      contents_of(IDEMSIM_SOURCE_DIR "/examples/handlers/safe-gateway-charge.lua");
  VerifyRequest request = request_for(write("mine.lua", shipped + R"(
      listen("checked", handle)
      function handle(record) produce("checked", record) end)"));
  request.faults = faults_named("pause");
  const Verification result = verified(request);
  EXPECT_GT(count_of(result, Violation::double_charge, Cause::limit), 0U);
  EXPECT_EQ(result.verdict, Verdict::safe) << result.summary;
}

TEST_F(VerifyInFullDepth, AGatewayThatFreezesInTheMiddleOfAChargeIsALimit) {
  const harness::Scenario scenario =
      harness::ScenarioFile(R"({"strategy": "safe-gateway-charge", "seed": 35982,
      "group": {"members": ["A", "B"]}, "topic": {"partitions": 2},
      "workload": {"orders": [{"id": "1", "partition": 1, "at": "1s"}, {"id": "2", "partition": 0, "at": "1s"}]},
      "script": [{"when": {"after": "charge", "order": "2"}, "do": "outage", "service": "gateway", "mode": "hang", "for": "25h"}]})",
                            "test")
          .read();
  const harness::RunResult run = harness::SimulatedExecutor().run(scenario);
  const studies::ReferenceSettings reference(
      studies::Subject(request_with_defaults("safe-gateway-charge")));
  studies::Classifier classifier(reference, {});
  const studies::DiagnosedFailure failure = classifier.diagnose(scenario, run).at(0);
  EXPECT_EQ(failure.violation, Violation::double_charge);
  EXPECT_EQ(classifier.cause_of(failure, scenario, run), Cause::limit);
}

TEST_F(VerifyInFullDepth, MoreEffortPlaysMoreAndAQuickPassSaysThatItIsQuick) {
  VerifyRequest request = request_with_defaults("safe-database-charge");
  request.faults = faults_named("fail,pause");
  request.longest = 10min;
  const Verification normal = verified(request);
  request.effort = Effort::quick;
  const Verification quick = verified(request);
  EXPECT_LT(quick.runs * 3, normal.runs);
  EXPECT_THAT(quick.summary, HasSubstr("--effort quick"));
  EXPECT_THAT(normal.summary, testing::Not(HasSubstr("--effort")));
  EXPECT_THAT(idemsim({"verify", "inbox", "--effort", "fast"}).err, HasSubstr("quick"));
}

TEST_F(VerifyInFullDepth, GeneratedWorkloadsAndRecoveriesGiveTheSameBytesOnAnyNumberOfThreads) {
  const auto with_jobs = [](const char* jobs) {
    return idemsim({"verify", path_of("promo-write-skew"), "--set", "charge=database", "--set",
                    "client.max_attempts=unlimited", "--faults", "crash,race", "--no-fixes",
                    "--format", "json", "--jobs", jobs})
        .out;
  };
  const std::string one = with_jobs("1");
  EXPECT_THAT(one, HasSubstr("broken-invariant"));
  EXPECT_EQ(with_jobs("5"), one);
}

TEST_F(VerifyInFullDepth, AViolationIsAnnouncedBeforeTheSearchHasEnded) {
  VerifyRequest request = request_for("none");
  request.faults = faults_named("crash");
  bool is_announced = false;
  int units_after_that = 0;
  const auto count_unit = [&](const studies::VerifyProgress& now) {
    if (is_announced && now.stage == "Searching") ++units_after_that;
  };
  const auto announce = [&](Violation violation, int /*line*/) {
    is_announced = is_announced || violation == Violation::double_charge;
  };
  studies::verify(request, {.progress = count_unit, .on_violation = announce});
  EXPECT_GT(units_after_that, 10);
}

}  // namespace
}  // namespace idemsim::test::verify_depth_test

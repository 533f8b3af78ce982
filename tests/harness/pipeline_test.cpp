// Several applications in one scenario: how they are read, judged, searched and verified.
#include <gmock/gmock.h>

#include "tests/support/command_line.hpp"
#include "tests/support/lua.hpp"
#include "tests/support/searching.hpp"

namespace idemsim::test::pipeline_test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view forwards = "function handle(record) produce('payments', record) end";
constexpr std::string_view billing =
    R"("topics": ["payments"], "applications": {"billing": {"topic": "payments", "strategy": "none"}})";

Played play_billing(std::string_view script, Settings settings = {}) {
  return play_file(forwards, std::string(billing) + R"(, "script": )" + std::string(script),
                   settings);
}

std::string example(std::string_view name) {
  return IDEMSIM_SOURCE_DIR "/examples/pipeline/" + std::string(name);
}

TEST(Pipeline, IsJudgedFromEndToEnd) {
  const Played plain = play_billing("[]");
  EXPECT_EQ(plain.events<event::Charged>().consumer("billing-A").count(), 1U);
  EXPECT_EQ(plain.redeliveries, 0U);
  EXPECT_EQ(play_billing(R"([{"when": {"after": "publish"}, "do": "crash"}])").outcome(),
            "double-charge");
  EXPECT_EQ(play_billing(R"([{"when": {"before": "charge"}, "do": "crash"}])",
                         {"applications.billing.strategy=redis-setnx"})
                .outcome(),
            "lost-order");
  EXPECT_EQ(play_file("function handle(record) end", billing).outcome(), "lost-order");
}

TEST(Pipeline, AnOrderThatWaitsForALaterServiceIsStuckAndNotLost) {
  const Played run = play_billing(R"([{"at": "0s", "do": "stop", "consumer": "billing-A"}])");
  EXPECT_EQ(run.outcome(), "stall");
  EXPECT_EQ(run.count(Fate::stuck), 1U);
}

TEST(Pipeline, TwoGroupsOnOneTopicEachGetTheRecord) {
  EXPECT_EQ(play(R"("applications": {"copy": {"topic": "payment-events", "strategy": "none"}})")
                .outcome(),
            "double-charge");
}

TEST(Pipeline, AnApplicationCanReadTheDeadLetterTopic) {
  const Played run = play(R"("client": {"max_attempts": 1, "on_exhausted": "dead-letter"},
      "applications": {"second-try": {"topic": "payment-events-dlt", "strategy": "none"}},
      "script": [{"when": {"before": "charge"}, "do": "fail"}])");
  EXPECT_EQ(run.events<event::Charged>().consumer("second-try-A").count(), 1U);
}

TEST(Pipeline, ARelayGetsTheNewRowsOfItsTable) {
  const Played run = play_file(
      "function handle(record) db.insert_if_absent('events', 'row-' .. record.order_id) end",
      R"json("applications": {"sender": {"table": "events", "strategy": {"name": "send",
             "lua": "function handle(record) print(record.key) charge(record, record.key) end"}}},
         "script": [{"when": {"after": "charge"}, "do": "crash"}])json");
  EXPECT_THAT(logs_of(run), ElementsAre("row-1", "row-1"));
  EXPECT_EQ(run.outcome(), "safe");
}

TEST(Pipeline, AMistakeIsRefusedWithItsPlace) {
  for (
      const auto& [setting, message] : std::initializer_list<std::pair<std::string, std::string>>{
          {"applications.billing.topic=payment",
           R"(unknown topic "payment"; did you mean "payments"?)"},
          {"applications.biling.topic=payments", R"(unknown application "biling")"},
          {"applications.billing.table=t",
           R"(applications.billing: give either "topic" or "table")"},
          {"applications.billing.members=A", R"(there is already a consumer "A")"},
          {"applications.billing.group=payment-consumer-group", "a group of its own"},
          {"applications.billing.client.ack_mod=record", R"(unknown key "ack_mod")"},
          {R"(effects={"receipt": {"topic": "receipts"}})", R"(unknown topic "receipts")"},
          {R"(effects={"email": "twice"})", R"(unknown value "twice")"},
          {"topics=payments,payments", "there is already a topic"},
          {R"(applications.billing.strategy={"name": "back", "lua": "function handle(r) produce('payment-events', r) end"})",
           "the pipeline feeds itself for ever"}}) {
    EXPECT_THAT(refusal_of(forwards, billing, {setting}), HasSubstr(message));
  }
}

using PipelineCommands = InFolder;

TEST_F(PipelineCommands, VerifyFindsTheRepeatedEmailAndSavesAFileThatReplays) {
  const Output found =
      idemsim({"verify", example("pipeline.json"), "--faults", "crash", "--max-duration", "10s",
               "--fail-fast", "--no-fixes", "--save", folder.string()});
  EXPECT_EQ(found.code, 1) << found.err;
  EXPECT_TRUE(has(found.out, R"(effect("email", record))"));
  EXPECT_EQ(idemsim({"check", folder.string()}).code, 0);
  EXPECT_EQ(idemsim({"check", example("pipeline.json")}).code, 0);
}

TEST(PipelineOfOne, ExactlyOnceChargesTwiceAndWritesItsOutputOnce) {
  const Output found =
      idemsim({"verify", "exactly-once", "--set", "producer.transactional.id=payments", "--faults",
               "crash", "--max-duration", "2m", "--no-fixes", "--format", "json"});
  EXPECT_EQ(found.code, 1) << found.err;
  EXPECT_TRUE(has(found.out, "exactly-once can charge an order twice. In none of the"));
  EXPECT_TRUE(has(found.out, "did a read_committed reader of payments-done get an order twice"));
}

TEST(PipelineOfOne, TheNumberOfTimesThatAJobHasRunMakesNoNewPath) {
  const Output output =
      idemsim({"verify", "intent-reconciler", "--max-faults", "0", "--format", "json"});
  EXPECT_EQ(output.code, 0) << output.err;
  EXPECT_FALSE(has(output.out, "other-path-9"));
}

TEST(VerifyPipeline, ClearsTheRepair) {
  const Output cleared =
      idemsim({"verify", example("pipeline.json"), "--set",
               "applications.notifications.strategy=" + example("notifications-repaired.lua")});
  EXPECT_EQ(cleared.code, 0) << cleared.out << cleared.err;
}

// Skipped retries and merged scripts must hide nothing of what the new models do.
class ShortcutsInAPipeline : public testing::TestWithParam<const char*> {};

TEST_P(ShortcutsInAPipeline, FindWhatThePlainSearchFinds) {
  harness::Scenario world = harness::ScenarioFile::load(GetParam()).read();
  world.script.clear();
  world.deadline = 10min;
  for (harness::SearchPlan plan :
       {harness::SearchPlan{
            .faults = faults_named("crash,drop,fail"), .max_faults = 2, .longest = 10s},
        harness::SearchPlan{.faults = faults_named("outage,pause"), .longest = 20min}}) {
    const harness::SearchResult quick = harness::search(world, plan, {});
    plan.plain = true;
    EXPECT_EQ(quick.coverage.found(), harness::search(world, plan, {}).coverage.found());
  }
}

INSTANTIATE_TEST_SUITE_P(Each, ShortcutsInAPipeline,
                         testing::Values("aborted-record-is-read", "transactional-listener",
                                         "two-commits", "retry-topic-overlap",
                                         "batch-fails-at-an-index", "replay-after-cancellation",
                                         "lock-runs-out-under-its-holder"));

}  // namespace
}  // namespace idemsim::test::pipeline_test

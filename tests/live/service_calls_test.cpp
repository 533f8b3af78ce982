// `verify` on the small Python services of tests/live/service, which each have one habit or bug.
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "live/servers/child_process.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::service_calls_test {
namespace {

using Json = nlohmann::json;
using testing::ElementsAre;

constexpr const char* python = IDEMSIM_SOURCE_DIR "/build/service-python/bin/python";

class ServiceCalls : public WithRealServers {
 protected:
  static Json charge_with_a_key() {
    return {{"charge", {{"http", "POST /v1/charges"}, {"idempotency_header", "Idempotency-Key"}}}};
  }
  static Json charge_in(const std::string& table) {
    return {{"charge", {{"sql", "SELECT count(*) FROM " + table + " WHERE id = '{order_id}'"}}}};
  }
  static Json with_a_receipt(Json effects) {
    effects["receipt"] = {{"topic", "payments-done"}, {"times", "at-least-once"}};
    return effects;
  }

  std::string file_for(std::vector<std::string> handler,
                       const Json& effects = charge_with_a_key()) const {
    handler.insert(handler.begin(), {python, IDEMSIM_SOURCE_DIR "/tests/live/service/consumer.py"});
    const Json file{{"command", handler},
                    {"topic", "orders"},
                    {"group", "payments"},
                    {"setup", {{"sql", IDEMSIM_SOURCE_DIR "/tests/live/service/schema.sql"}}},
                    {"effects", effects}};
    return write("pay.service.json", file.dump());
  }

  static Json call_in(const Json& result, const std::string& start, const std::string& after = "") {
    for (const Json& call : result["calls"]) {
      if (call["call"].get<std::string>().starts_with(start) &&
          call.value("after", "").starts_with(after))
        return call;
    }
    throw std::runtime_error("no call " + start + " in " + result.dump(1));
  }
};

// Only `scripts/test --deep` runs these.
using DeepServiceCalls = ServiceCalls;

TEST_F(ServiceCalls, TheAccountHasEveryStatementInPostgresOwnLog) {
  const Json result = Json::parse([this] {
    const live::LaunchOptions launch{
        .command = {python, (IDEMSIM_SOURCE_DIR "/tests/live/compare_with_postgres_log.py"),
                    std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../idemsim",
                    file_for({"last_order"}, charge_in("ledger")), "--faults", "fail:database",
                    "--max-faults", "1"},
        .log = folder / "comparison",
        .output = folder / "result"};
    live::ChildProcess child(launch);
    while (child.running()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_TRUE(child.succeeded()) << contents_of(launch.log);
    EXPECT_THAT(
        contents_of(launch.log),
        testing::ContainsRegex("logged [1-9][0-9][0-9]+ statements, and the account lacks 0"));
    return contents_of(launch.output);
  }());
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
  for (const char* call : {"INSERT INTO ledger", "UPDATE progress", "COPY audit", "TRUNCATE"})
    EXPECT_EQ(call_in(result, call)["status"], "struck") << call;
  EXPECT_EQ(call_in(result, "COMMIT", "UPDATE progress")["status"], "struck");
  EXPECT_EQ(call_in(result, "SET LOCAL")["status"], "left-out");
  EXPECT_TRUE(has(call_in(result, "SELECT * FROM ledger")["rules"].dump(), "found nothing"));
}

TEST_F(ServiceCalls, AFirstOrderThatWorksPassesAndListsEveryCallInOrder) {
  const Output output =
      idemsim({"verify", file_for({"fire_and_forget"}, with_a_receipt(charge_with_a_key())),
               "--max-faults", "0"});
  EXPECT_EQ(output.code, 0) << output.out << output.err;
  EXPECT_TRUE(has(output.out, "SAFE with no fault, and no more"));
  const std::string select = "  SELECT count(*) FROM ledger WHERE id = '730000002': 1 row\n";
  EXPECT_TRUE(
      has(output.err, "  sends a record to the topic payments-done: no reply, with acks=0\n" +
                          select + select + "  commits the offset 2 of partition 0\n"));
}

TEST_F(ServiceCalls, ADeclinedCardThatIsRetriedForEverIsAStall) {
  const Json result = verify(file_for({"timeouts", "timeout=3", "declined=retry"}),
                             {"--fail-fast", "--max-duration", "2s", "--set", "deadline=4s"});
  EXPECT_THAT(result["violations"], ElementsAre("stall")) << result.dump(1);
  const Json& finding = result["findings"].at(0);
  EXPECT_EQ(finding["world"], "declined-card");
  EXPECT_EQ(finding["faults"], 0);
}

TEST_F(DeepServiceCalls, AServiceThatExitsAtAMalformedRecordStalls) {
  const Json result =
      verify(file_for({"timeouts", "timeout=3", "malformed=exit"}), {"--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("stall")) << result.dump(1);
  EXPECT_EQ(result["findings"].at(0)["world"], "malformed-record");
}

TEST_F(DeepServiceCalls, ARelaysCompressedSendGetsFaults) {
  const Json result =
      verify(file_for({"outbox", "codec=gzip"}, with_a_receipt(charge_in("outbox"))),
             {"--faults", "fail:kafka", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("missing-effect")) << result.dump(1);
}

TEST_F(DeepServiceCalls, AJobThatNamesNoOrderGetsAFault) {
  const Json result = verify(file_for({"slow_job"}), {"--faults", "fail:database"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
  EXPECT_EQ(call_in(result, "UPDATE progress")["status"], "struck");
}

TEST_F(DeepServiceCalls, APauseOutlastsALeaseInAnyRedisDatabase) {
  const Json result = verify(file_for({"lease", "database=15", "seconds=14"}),
                             {"--faults", "pause", "--fail-fast"});
  EXPECT_THAT(result["violations"], ElementsAre("double-charge")) << result.dump(1);
}

TEST_F(DeepServiceCalls, StripesSdkRaisesItsOwnError) {
  const Json result = verify(file_for({"with_stripe"}), {"--faults", "fail:gateway"});
  EXPECT_THAT(result["violations"], ElementsAre("lost-order")) << result.dump(1);
}

TEST_F(DeepServiceCalls, ACallWithNoTimeoutIsAStall) {
  const std::vector<std::string> flags{"--faults", "drop:gateway,drop:database", "--fail-fast"};
  for (const std::string commit : {"commit=by-hand", "commit=auto"}) {
    for (const Json& result :
         {verify(file_for({"timeouts", commit}), flags),
          verify(file_for({"no_database_timeout", commit}, charge_in("ledger")), flags)}) {
      EXPECT_EQ(result["verdict"], "violated") << commit << result.dump(1);
      EXPECT_TRUE(has(result["findings"].dump(), "a call with no timeout")) << commit;
      // A commit in the background may also pass the order that the listener is stuck in.
      if (commit == "commit=by-hand") {
        EXPECT_THAT(result["violations"], testing::ElementsAre("stall"));
      }
    }
  }
}

TEST_F(ServiceCalls, ANoticeWithNoTimeoutIsAStallOnlyIfTheListenerWaitsForIt) {
  Json effects = charge_with_a_key();
  effects["notice"] = {{"http", "POST /v1/notices"}, {"times", "at-most-once"}};
  const std::vector<std::string> flags{"--faults", "drop:gateway", "--fail-fast", "--max-faults",
                                       "1",        "--set",        "deadline=7m"};
  const Json in_the_listener = verify(file_for({"notice", "commit=auto"}, effects), flags);
  EXPECT_THAT(in_the_listener["violations"], testing::Contains("stall")) << in_the_listener.dump(1);
  const Json in_a_thread =
      verify(file_for({"notice", "commit=auto", "thread=yes"}, effects), flags);
  EXPECT_EQ(in_a_thread["verdict"], "safe") << in_a_thread.dump(1);
}

TEST_F(DeepServiceCalls, ALongTimeoutIsNoStall) {
  const Json result = verify(file_for({"timeouts", "timeout=1200"}), {"--faults", "drop:gateway"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
}

TEST_F(DeepServiceCalls, AnOrderInARetryTopicIsUnfinished) {
  const Json result = verify(file_for({"retry_topic", "delay=20"}), {"--faults", "reset:gateway"});
  EXPECT_EQ(result["verdict"], "safe") << result.dump(1);
}

TEST_F(DeepServiceCalls, ARetryThatIsDueAfterTheLongestWaitIsNotCovered) {
  const Json result = verify(file_for({"retry_topic", "delay=200"}),
                             {"--faults", "reset:gateway", "--max-duration", "3s"});
  EXPECT_EQ(result["verdict"], "inconclusive");
  EXPECT_TRUE(has(result["not_covered"].dump(), "still waited in the topic orders-retry"));
}

TEST_F(DeepServiceCalls, AnIdBehindAnEscapeIsFoundAndAMissingOneIsNotGuessed) {
  const std::string orders =
      write("three.json", R"({"strategy": "none", "group": {"members": ["A"]},
    "topic": {"partitions": 1}, "workload": {"orders": [{"id": "1", "amount": 4999}, {"id": "2", "amount": 4999}, {"id": "3", "amount": 4999}]}})");
  const Output escaped = idemsim({"live", orders, "--service", file_for({"form", "gzip=yes"})});
  EXPECT_EQ(escaped.code, 0) << escaped.out << escaped.err;
  const Output missing = idemsim({"live", orders, "--service", file_for({"no_id"})});
  EXPECT_EQ(missing.code, 2);
  EXPECT_TRUE(has(missing.err, "the request POST /v1/charges names no order"));
}

TEST_F(DeepServiceCalls, CtrlCDuringAConfirmationEndsTheSearchWithWhatWasSeen) {
  // Presses Ctrl-C when the search says that it begins to confirm.
  class Impatient : public std::stringbuf {
   public:
    std::optional<std::chrono::steady_clock::time_point> pressed;

   private:
    std::streamsize xsputn(const char* text, std::streamsize size) override {
      if (std::string_view(text, size).starts_with("Playing this again")) {
        pressed = std::chrono::steady_clock::now();
        std::raise(SIGINT);
      }
      return std::stringbuf::xsputn(text, size);
    }
  } user;
  std::ostream err(&user);
  std::ostringstream out;
  EXPECT_EQ(cli::run_program({"verify", file_for({"last_order_twice"}), "--faults", "fail:database",
                              "--format", "json"},
                             out, err),
            3);
  ASSERT_TRUE(user.pressed) << user.str();
  EXPECT_LT(std::chrono::steady_clock::now() - *user.pressed, std::chrono::seconds(3));
  EXPECT_TRUE(
      has(out.str(), "is charged more than once in a quick case, but the search was stopped"));
  EXPECT_FALSE(has(out.str(), "not confirmed when it was played in full"));
}

}  // namespace
}  // namespace idemsim::test::service_calls_test

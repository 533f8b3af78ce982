// `idemsim live` with the reference consumers, which scripts/setup-live has built.
#include <regex>
#include <set>

#include <nlohmann/json.hpp>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/operation_errors.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::live_test {
namespace {

using Json = nlohmann::json;

constexpr const char* consumer = IDEMSIM_SOURCE_DIR "/examples/live/consumer";

class Live : public WithRealServers {
 protected:
  static Json play(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "live");
    arguments.insert(arguments.end(), {"--format", "json", "--", consumer});
    const Output output = idemsim(arguments);
    EXPECT_LT(output.code, 2) << output.err;
    Json json = Json::parse(output.out);
    EXPECT_EQ(json["agrees"], true) << json;
    return json;
  }
  static std::string world(const std::string& name) {
    return IDEMSIM_SOURCE_DIR "/tests/conformance/" + name + ".json";
  }
};

TEST_F(Live, RefusesWhatItCannotPlayBeforeAnythingStarts) {
  for (const auto& [arguments, message] :
       std::vector<std::pair<std::vector<std::string>, std::string>>{
           {{"ttl-expiry", "--real-time", "--", "true"},
            "lasts at least 25h, which is longer than the --time-limit of 10m"},
           {{"baseline", "--strategy", "outbox", "--", "true"},
            "it does not start the outbox relay"},
           {{"baseline", "--set", R"(script=[{"at": "1s", "do": "vanish", "consumer": "A"}])", "--",
             "true"},
            "only simulated"},
           {{"baseline", "--strategy", "intent-reconciler", "--", "true"}, "invariants or jobs"},
           {{"baseline", "--set", "client.retry=topics", "--set", "client.max_attempts=3", "--set",
             "broker.count=3", "--", "true"},
            "retry topics on several brokers"},
           {{"baseline", "--", "no-such-consumer"}, "there is no such program"}}) {
    std::vector<std::string> command{"live"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Output output = idemsim(command);
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, message));
    EXPECT_TRUE(std::filesystem::is_empty(folder));
  }
}

TEST_F(Live, SaysWhyAConsumerExitedAndKeepsItsLog) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet.
  setenv("WANTED", "config", 1);
  setenv("UNWANTED", "secret", 1);
  // NOLINTEND(concurrency-mt-unsafe)
  const Output output = idemsim(
      {"live", "baseline", "--inherit-env", "WANTED", "--", "sh", "-c",
       R"(printf '\033[31mError:\033[0m\tcause\n'; echo no $WANTED$UNWANTED for $IDEMSIM_TOPIC)"});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "The last message in its log is: no config for payment-events"));
  EXPECT_TRUE(has(output.err, "The last error before that is: Error: cause"));
  const auto kept = std::filesystem::directory_iterator(folder)->path();
  EXPECT_TRUE(std::filesystem::exists(kept / "logs/consumer-1-A.log"));
  EXPECT_FALSE(std::filesystem::exists(kept / "data"));
}

TEST_F(Live, AConsumerThatCannotReadTheRecordsIsNotAViolation) {
  const Output output = idemsim(
      {"live", world("crash-after-charge"), "--set", "script=[]", "--set", "client.kind=librdkafka",
       "--", "sh", "-c", R"(IDEMSIM_GATEWAY_URL=$IDEMSIM_GATEWAY_URL/v2 exec "$0")", consumer});
  EXPECT_EQ(output.code, 2) << output.out;
  EXPECT_TRUE(has(output.err, "These requests matched no effect or stub: POST /v2/charges"));
}

TEST_F(Live, ARestartThatFailsIsNotSafe) {
  const Output output =
      idemsim({"live", world("crash-after-charge"), "--set", "client.kind=librdkafka", "--", "sh",
               "-c", R"(mkdir "$TMPDIR/once" && exec "$0")", consumer});
  EXPECT_EQ(output.code, 2) << output.out;
  EXPECT_TRUE(has(output.err, "consumer A exited by itself"));
}

TEST_F(Live, AnInterruptEndsEveryProcessAndIsNotSafe) {
  const CtrlCWhenFileAppears user(folder / "started");
  const Output output = idemsim({"live", "crash-after-charge", "--strategy", "layered-bypass", "--",
                                 "sh", "-c", R"(sleep 600 & touch "$TMPDIR/started"; wait)"});
  EXPECT_EQ(output.code, 3) << output.err;
  EXPECT_TRUE(has(output.out, "INCONCLUSIVE: the run was interrupted"));
  EXPECT_FALSE(has(output.out, "Simulator"));
}

TEST_F(Live, TheScaleOutDoubleChargesOnlyWithALateCommit) {
  const Json late = play({"scale-out-before-commit", "--describe-at", "15s"});
  EXPECT_EQ(late["charges_by_order"]["123"], 2);
  EXPECT_EQ(late["deterministic"], false);
  EXPECT_EQ(play({"scale-out-with-defaults"})["verdict"], "safe");

  // Ids and hosts are each run's own, and the real tool's rows come in the order of a hash map.
  const auto layout = [](const std::string& text) {
    std::multiset<std::string> rows;
    std::istringstream lines(text.substr(text.find("\nGROUP ")));
    for (std::string line; std::getline(lines, line);)
      rows.insert(std::regex_replace(line, std::regex("-[-0-9a-f]{36} /[0-9. ]{14}"), " ID HOST"));
    return rows;
  };
  EXPECT_EQ(layout(late["describe_text"]),
            layout(idemsim({"run", "scale-out-before-commit", "--describe-at", "15s"}).out));
}

TEST_F(Live, ASavedCounterexampleReproducesOnSpring) {
  ASSERT_EQ(idemsim({"explore", world("duplicate"), "--set", "script=[]", "--set",
                     "consumer.session.timeout.ms=4000", "--set",
                     "consumer.heartbeat.interval.ms=500", "--strategy", "redis-setnx", "--faults",
                     "crash", "--max-duration", "10s", "--save", folder})
                .code,
            1);
  EXPECT_EQ(play({folder / "duplicate-redis-setnx-lost-order.json"})["violations"],
            Json({"lost-order"}));
}

using DeepLive = Live;

TEST_F(DeepLive, ADeserializerThatThrowsOnTheLastRecordIsAStall) {
  EXPECT_EQ(
      play(
          {world("poison"), "--strategy", "none", "--set", "client.kind=java", "--set",
           "client.deserializer_throws=true", "--set",
           R"(workload.orders=[{"id": "1", "partition": 0}, {"id": "2", "partition": 0, "malformed": true}])"})
          ["violations"],
      Json({"stall"}));
}

TEST_F(DeepLive, AChargedRecordThatIsNeverAcknowledgedIsAStall) {
  EXPECT_EQ(play({world("duplicate"), "--strategy", "redis-fail-fast", "--set", "deadline=10s",
                  "--set", "client.ack_mode=manual", "--set", "client.async_acks=true", "--set",
                  R"(script=[{"when": {"before": "redis-set"}, "do": "fail"}])"})["violations"],
            Json({"stall"}));
}

TEST_F(DeepLive, LettuceSendsACommandAgainAfterAReset) {
  EXPECT_EQ(play({world("redis-reset"), "--strategy", "redis-setnx", "--set",
                  R"(script=[{"when": {"before": "redis-set"}, "do": "reset"}])"})["verdict"],
            "safe");
}

TEST_F(DeepLive, ASilentConnectionPassesOnNoReset) {
  EXPECT_EQ(play({world("redis-reset"), "--strategy", "redis-setnx", "--set",
                  R"(script=[{"when": {"before": "redis-set"}, "do": "reset"},
                             {"when": {"before": "redis-set"}, "do": "drop"}])"})["violations"],
            Json({"double-charge"}));
}

TEST_F(DeepLive, WaitsForAConsumerThatNeverHeardOfItsCommit) {
  EXPECT_EQ(play({world("lost-commit"), "--strategy", "none", "--set", "client.ack_mode=record",
                  "--set", "consumer.request.timeout.ms=3000", "--set",
                  "consumer.default.api.timeout.ms=7000", "--set",
                  R"(script=[{"when": {"after": "fetch", "order": "123"}, "do": "slow",
                              "service": "kafka", "latency": "8s", "for": "8s"}])"})["violations"],
            Json({"double-charge"}));
}

TEST_F(DeepLive, ARewindWaitsForABrokerThatIsStarting) {
  EXPECT_EQ(play({world("lost-commit"), "--strategy", "none", "--set", "client.kind=java", "--set",
                  "client.commit=sync-record", "--set", "consumer.session.timeout.ms=5000", "--set",
                  "consumer.request.timeout.ms=3000", "--set",
                  R"(script=[{"at": "2s", "do": "crash-broker", "broker": 0, "for": "12s"},
                       {"at": "2s", "do": "rewind"}])"})["violations"],
            Json({"double-charge"}));
}

TEST_F(DeepLive, AnotherBrokerTakesOverFromOneThatCrashes) {
  const Json run =
      play({world("duplicate"), "--strategy", "gateway-key", "--set", "client.kind=java", "--set",
            "broker.count=3", "--set",
            R"(script=[{"at": "0s", "do": "crash-broker", "broker": 0, "for": "20s"}])"});
  EXPECT_EQ(run["verdict"], "safe");
  EXPECT_EQ(run["charges_by_order"]["123"], 1);
}

}  // namespace
}  // namespace idemsim::test::live_test

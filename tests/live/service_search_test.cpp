// `verify` and `live` with a service file, on the librdkafka consumer, which starts at once.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "live/proxy/sockets.hpp"
#include "live/servers/private_network.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::service_search_test {
namespace {

using Json = nlohmann::json;

class RealService : public WithRealServers {
 protected:
  /// The consumer is run by a shell script, in which "$0" stands for it.
  std::string file_for(const std::string& script, const Json& more = Json::object()) const {
    Json file{{"command", {"bash", "-c", script, IDEMSIM_SOURCE_DIR "/examples/live/consumer"}},
              {"topic", "orders"}};
    file.update(more);
    return write("pay.service.json", file.dump());
  }

  static Output verify(const std::string& file, std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"verify", file, "--set", "client.kind=librdkafka", "--set",
                                 "client.commit=sync-record", "--set", "client.max_attempts=3"});
    return idemsim(flags);
  }

  /// A script that sends these bytes to one of the addresses that the service is given.
  static std::string sending(const std::string& bytes, const std::string& port) {
    return "exec 3<>/dev/tcp/127.0.0.1/" + port + "; printf '" + bytes + "' >&3; sleep 600";
  }
};

// Only `scripts/test --deep` runs these.
using DeepService = RealService;

TEST_F(RealService, AFindingIsConfirmedSavedAndReplayed) {
  const std::string file = file_for(R"(IDEMSIM_GATEWAY_URL={http_url}/v2 exec "$0")",
                                    {{"record",
                                      {{"value",
                                        {{"payment_id", "{order_uuid}"},
                                         {"order_id", "{order_uuid}"},
                                         {"event_id", "{event_uuid}"},
                                         {"amount", "{amount}"}}}}},
                                     {"effects", {{"charge", {{"http", "POST /v2/*"}}}}}});
  const Output output = verify(
      file, {"--faults", "crash", "--fail-fast", "--save", folder / "found", "--format", "json"});
  ASSERT_EQ(output.code, 1) << output.err;
  EXPECT_TRUE(has(output.err, "POST /v2/charges: 200"));
  const Json finding = Json::parse(output.out)["findings"].at(0);
  EXPECT_EQ(finding["violation"], "double-charge");
  EXPECT_TRUE(has(finding["summary"], "crash after charge (POST /v2/charges)"));
  EXPECT_TRUE(has(contents_of(folder / "found/report.html"), "AGAIN"));

  const Output replayed = replay(finding["command"]);
  EXPECT_EQ(replayed.code, 1) << replayed.err;
  EXPECT_TRUE(has(replayed.out, "was charged twice"));
  EXPECT_FALSE(has(replayed.out, "Simulator"));
}

TEST_F(RealService, CannotReachAServerOutsideItsNetwork) {
  if (!live::PrivateNetwork().is_private()) GTEST_SKIP() << "Linux allows no namespace here";
  boost::asio::io_context io;
  const live::Listener outside(io, [](const live::Socket& /*socket*/) {});
  // Inside the network, the proxy that takes the connection closes it for its unknown protocol.
  const std::string script = "exec 3<>/dev/tcp/127.0.0.1/" + std::to_string(outside.port.number()) +
                             "; echo 'is this a known protocol' >&3; read -t 2 <&3 2>/dev/null; " +
                             "(($? > 128)) && echo reached || echo refused";
  const Output isolated = verify(file_for(script), {});
  EXPECT_EQ(isolated.code, 2);
  EXPECT_TRUE(has(isolated.err,
                  "exited before the group had formed. The last message in its log is: refused"));
  if (geteuid() != 0) return;  // Only root has returned to the listener's network.
  const Output open = verify(file_for(script, {{"private_network", false}}), {});
  EXPECT_TRUE(has(open.err, R"(Warning: because of "private_network": false)"));
  EXPECT_TRUE(has(open.err, "its log is: reached"));
}

TEST_F(DeepService, ASearchThatWasCutOffResumes) {
  // The consumer that is started again after the first crash presses Ctrl-C, once.
  const std::string file =
      file_for(R"sh(echo >>starts; [[ $(wc -l <starts) == 4 ]] && touch restarted; exec "$0")sh");
  const std::vector<std::string> flags{"--set", "strategy=gateway-key", "--faults", "crash",
                                       "--db",  folder / "a.db"};
  const CtrlCWhenFileAppears user(folder / "restarted");
  const Output first = verify(file, flags);
  EXPECT_EQ(first.code, 3) << first.out << first.err;
  const Output second = verify(file, flags);
  EXPECT_EQ(second.code, 0) << second.out << second.err;
  EXPECT_TRUE(has(second.err, "Resuming"));
  EXPECT_EQ(idemsim({"report", folder / "a.db"}).out, second.out);
  EXPECT_FALSE(has(verify(file, flags).err, "Resuming"));
}

TEST_F(DeepService, AShardThatWasCutOffResumesAndIsMerged) {
  const std::string file =
      file_for(R"sh(echo >>starts; [[ $(wc -l <starts) == 3 ]] && touch restarted; exec "$0")sh");
  const auto shard = [&](const std::string& share) {
    return verify(file, {"--set", "strategy=gateway-key", "--faults", "crash,reset", "--shard",
                         share, "--db", folder / "{shard}.db"});
  };
  const std::vector<std::string> merge{"merge", folder / "1.db", folder / "2.db"};
  {
    const CtrlCWhenFileAppears user(folder / "restarted");
    EXPECT_EQ(shard("1/2").code, 3);
  }
  EXPECT_EQ(shard("2/2").code, 3);
  EXPECT_TRUE(has(idemsim(merge).out, "missing or unfinished: 1/2"));
  EXPECT_TRUE(has(shard("1/2").err, "Resuming"));
  const Output merged = idemsim(merge);
  EXPECT_EQ(merged.code, 0) << merged.out << merged.err;
}

TEST_F(DeepService, AKeyThatReturnsWithOtherParametersIsRefused) {
  const std::string file = file_for(R"(exec "$0")");
  const std::string scenario = write("amounts.json", R"({
    "strategy": {"name": "gateway-key", "key": "order-id"},
    "client": {"kind": "librdkafka", "commit": "sync-record"},
    "workload": {"orders": [{"id": "1", "amount": 100}, {"id": "2", "order_id": "1", "amount": 200}]}})");
  EXPECT_TRUE(has(idemsim({"live", scenario, "--service", file, "--trace"}).out, "key-mismatch"));
}

TEST_F(DeepService, ASetUpErrorNamesItsCause) {
  const std::string kafka_port = "${IDEMSIM_BOOTSTRAP_SERVERS#*:}";
  struct Mistake {
    std::string script;
    Json more;
    std::string message;
  };
  const Json nothing = Json::object();
  for (const auto& [script, more, message] : std::vector<Mistake>{
           {"echo waiting for config; sleep 600", nothing, "No member has joined any group"},
           {R"(IDEMSIM_GROUP=own exec "$0")", nothing, R"(in the group "own" that reads orders)"},
           {sending(R"(\x16\x03\x01)", kafka_port), nothing, "connects to Kafka with TLS"},
           {sending(R"(\0\0\0\x0a\0\x11\0\1\0\0\0\1\0\0)", kafka_port), nothing, "with SASL"},
           {sending("", "{database_port}"), nothing, "as a MySQL client does"},
           {R"(exec "$0")",
            {{"effects", {{"receipt", {{"topic", "receipts"}}}}}},
            R"(the effect "receipt" (a record in receipts) did not happen)"},
           {R"(exec "$0")",
            {{"effects", {{"debit", {{"sql", "SELECT 1 WHERE {order_number} > 0"}}}}}},
            "already counts something before the service has seen the order"}}) {
    const Output output = verify(file_for(script, more), {"--time-limit", "45s"});
    EXPECT_EQ(output.code, 2) << script;
    EXPECT_TRUE(has(output.err, message));
  }
}

}  // namespace
}  // namespace idemsim::test::service_search_test

// A service that cannot start is told why, and one that can does start.
#include <nlohmann/json.hpp>

#include "live/executor/known_failures.hpp"
#include "live/service/service_file.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::service_start_test {
namespace {

using Json = nlohmann::json;

constexpr const char* reference_consumer = IDEMSIM_SOURCE_DIR "/examples/live/consumer";

class ServiceStart : public WithRealServers {
 protected:
  std::string file_with(const Json& members, const std::string& name = "pay.service.json") const {
    Json file{{"command", {"true"}}, {"topic", "orders"}};
    file.update(members);
    return write(name, file.dump());
  }
};
using DeepServiceStart = ServiceStart;

TEST_F(ServiceStart, AMistakeInTheFileIsNamedBeforeAnyServerStarts) {
  for (const auto& [members, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"command": ["java", "-Xmx1g", "-jar", "target/pay.jar"]})",
            "target/pay.jar: there is no such file. Build the service first"},
           {R"({"command": ["java", "-jar", "target/*.jar"]})", "No shell runs the command"},
           {R"({"command": ["python3", "main.py"]})", "main.py: there is no such file"},
           {R"({"setup": {"command": ["sh", "migrate.sh"]}})", "migrate.sh: there is no such file"},
           {R"({"database": "oracle"})", R"(unknown database "oracle")"},
           {R"({"inherit_env": ["A=1"]})", "give only the variable's name"},
           {R"({"start_timeout": "soon"})", "start_timeout"}}) {
    // Any name will do for a service file.
    const Output output = idemsim({"verify", file_with(Json::parse(members), "pay.json")});
    EXPECT_EQ(output.code, 2);
    EXPECT_TRUE(has(output.err, message));
    EXPECT_FALSE(has(output.err, "Waiting for the servers"));
  }
}

TEST_F(ServiceStart, TheHelpAndTheRefusalAgreeOnMaxFaults) {
  EXPECT_TRUE(has(idemsim({"verify", "--help"}).out, "For a real"));
  EXPECT_TRUE(has(idemsim({"verify", file_with(Json::object()), "--max-faults", "2"}).err,
                  "for a real service, give 0 or 1"));
}

TEST_F(ServiceStart, AServiceWithAnotherDriverIsToldThatByName) {
  const auto cause_of = [&](const std::string& library, const std::string& log) {
    write("pay.jar", "PK\3\4BOOT-INF/lib/" + library);
    return live::known_cause_of_failure(
        {.command = {"java", "-jar", "pay.jar"},
         .log = write("a.log", log),
         .folder = folder,
         .variables = {{"SPRING_DATASOURCE_URL", "jdbc:postgresql://127.0.0.1:1/postgres"}}});
  };
  const std::string no_driver = "Failed to load driver class org.postgresql.Driver in either of";
  EXPECT_TRUE(has(cause_of("mysql-connector-j-8.3.0.jar", no_driver), R"("database": "mysql")"));
  EXPECT_TRUE(has(cause_of("h2-2.2.224.jar", no_driver), "in H2, an embedded store"));
  EXPECT_TRUE(has(cause_of("ojdbc11.jar", no_driver), "has no driver for the URL"));
  EXPECT_EQ(cause_of("mysql-connector-j-8.3.0.jar", "OutOfMemoryError"), "");
  EXPECT_TRUE(
      has(live::embedded_store_in(write("b.log", "Added connection url=jdbc:h2:mem:pay")), "H2"));
}

// One search stands for several mistakes, since each start of the servers takes seconds.
TEST_F(ServiceStart, EveryCommandIsIsolatedAndAnUnreachableHostIsNotSafe) {
  setenv("STRIPE_KEY", "secret", 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs.
  const std::string look = R"sh(echo "key=$STRIPE_KEY" >>seen; python3 -c "import socket, sys
socket.socket(type=socket.SOCK_DGRAM).connect_ex((sys.argv[1], 8125))" $1.invalid; )sh";
  const std::string value =
      R"({"payment_id": "$2", "order_id": "$2", "event_id": "evt-$2", "amount": 1})";
  write("seed.sql", "CREATE TABLE accounts (id int PRIMARY KEY)");
  const std::string file = file_with(
      {{"command", {"sh", "-c", look + R"(exec "$0")", reference_consumer, "psp"}},
       {"setup",
        {{"sql", "seed.sql"},
         {"command", {"sh", "-c", look + "true", "sh", "metrics"}},
         {"each_order", "INSERT INTO accounts VALUES (1)"}}},
       {"record",
        {{"value_from",
          {"sh", "-c", look + "cat <<END\n" + value + "\nEND", "sh", "registry", "{order_id}"}}}},
       {"ignore_unreachable", {"metrics.*"}}});
  const Output output = idemsim({"verify", file, "--set", "client.kind=librdkafka", "--set",
                                 "client.commit=sync-record", "--set", "strategy=gateway-key",
                                 "--set", "client.max_attempts=3", "--faults", "reset:gateway"});
  unsetenv("STRIPE_KEY");  // NOLINT(concurrency-mt-unsafe)
  EXPECT_EQ(output.code, 3) << output.out << output.err;
  EXPECT_TRUE(has(output.err, "could not reach psp.invalid:8125, registry.invalid:8125."));
  EXPECT_TRUE(has(output.out, "psp.invalid"));
  EXPECT_TRUE(has(contents_of(folder / "seen"), "key=\nkey=\nkey=\nkey=\n"));
  EXPECT_FALSE(has(contents_of(folder / "seen"), "secret"));
}

TEST_F(DeepServiceStart, ASlowServiceIsToldOfTheTimeoutAndTheBrokerHasALog) {
  const Output output =
      idemsim({"verify", file_with({{"command", {"sleep", "600"}}, {"start_timeout", "2s"}})});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "after 2s, the consumers have not formed the group"));
  EXPECT_TRUE(has(output.err, R"(give it longer with "start_timeout")"));
  const std::string lead = "The logs are in ";
  const std::string logs = output.err.substr(output.err.find(lead) + lead.size());
  EXPECT_TRUE(
      has(contents_of(logs.substr(0, logs.find('\n')) + "/kafka.log"), "Kafka Server started"));
}

TEST_F(DeepServiceStart, SpringStartsWithTheConsumerProtocolInItsOwnConfiguration) {
  write("application.properties", "spring.kafka.consumer.properties.group.protocol=consumer\n");
  const Output output = idemsim({"verify", file_with({{"command", {reference_consumer}}}), "--set",
                                 "strategy=gateway-key", "--set", "client.max_attempts=3",
                                 "--faults", "reset:gateway"});
  EXPECT_EQ(output.code, 0) << output.out << output.err;
}

}  // namespace
}  // namespace idemsim::test::service_start_test

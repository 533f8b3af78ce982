// Tests settings that come from environment variables, .env files and manifests.
#include "harness/config/import/import.hpp"
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_variables_test {
namespace {

using ConfigVariables = ConfigFiles;

constexpr std::string_view deployment = R"(apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
        - name: billing
)";

TEST_F(ConfigVariables, OverrideTheFileUnderEachNameThatSpringBinds) {
  for (const std::string variable :
       {"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS", "SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS",
        "SPRING_KAFKA_CONSUMER_PROPERTIES_MAX_POLL_RECORDS",
        "SPRING_KAFKA_CONSUMER_MAX-POLL-RECORDS", "spring_kafka_consumer_maxpollrecords",
        "spring.kafka.consumer.maxPollRecords"}) {
    read("a.properties", "spring.kafka.consumer.maxPollRecords=500\n",
         {"--env-file", write("a.env", variable + "=10")});
    EXPECT_EQ(at("max.poll.records"), "10 from a.env:1") << variable;
    EXPECT_EQ(output.err, "") << variable;
  }
}

TEST_F(ConfigVariables, OfIdemsimsOwnShellOverrideNothing) {
  write("a-dev.properties", "spring.kafka.listener.concurrency=2");
  const auto shell = [](const std::string& name) -> std::optional<std::string> {
    return name == "SPRING_PROFILES_ACTIVE" ? "dev" : "10";
  };
  for (const auto& [name, text] :
       {std::pair{"a.properties", "spring.kafka.consumer.max-poll-records=7"},
        {"a.properties", "spring.kafka.consumer.max-poll-records=${BATCH:7}"},
        {"a.properties", "spring.kafka.consumer.max-poll-records=${app.batch}\napp.batch=7"},
        {"a.env", "SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=${BATCH:-7}"}}) {
    const auto import = harness::config::import_file(write(name, text), {.environment = shell});
    EXPECT_EQ(import.find("consumer.max.poll.records")->value.text, "7") << text;
    EXPECT_EQ(import.find("client.concurrency"), nullptr) << text;
  }
}

TEST_F(ConfigVariables, AreReadFromADotEnvFileAsPeopleWriteIt) {
  for (const char* text :
       {"SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=10",
        "export SPRING_KAFKA_CONSUMER_MAXPOLLRECORDS='10'\n",
        "\xef\xbb\xbfSPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS = \"10\" # small\r\nPATH\r\n",
        "SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=10 # small\nCERT=\"one\ntwo\"\n# the end\n"}) {
    read(".env", text);
    EXPECT_EQ(at("max.poll.records"), "10 from .env:1") << text;
    EXPECT_EQ(output.err, "") << text;
  }
  EXPECT_TRUE(has(refusal("a.env", "A=1\nB=\"2\n"), "a.env:2: the quote that opens here"));
  EXPECT_TRUE(has(refusal("a.env", "A=\"1\n2\"\nspring: x\n"), "a.env:3: expected NAME=value"));
  EXPECT_TRUE(has(refusal("a.env", "MAX_POLL_RECORDS=10"), "--set consumer.max.poll.records=10"));
}

TEST_F(ConfigVariables, OfAnEnvFileFillPlaceholdersAndChooseProfiles) {
  write("a-prod.yml", "spring.kafka.listener.ack-mode: record");
  read("a.yml", "spring.kafka.consumer.max-poll-records: ${KAFKA_MAX_POLL_RECORDS:500}",
       {"--env-file", write("prod.env", "KAFKA_MAX_POLL_RECORDS=7\nSPRING_PROFILES_ACTIVE=prod")});
  EXPECT_EQ(at("max.poll.records"), "7 from a.yml:1, from $KAFKA_MAX_POLL_RECORDS");
  EXPECT_EQ(at("ack_mode"), "record from a-prod.yml:1");
  EXPECT_EQ(output.err, "");
}

TEST_F(ConfigVariables, AreReadFromAContainerAndItsConfigMaps) {
  read("k8s.yaml", std::string(deployment) + R"(          envFrom: [{configMapRef: {name: all}}]
          env:
            - {name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS, value: "10"}
            - name: SPRING_KAFKA_LISTENER_CONCURRENCY
              valueFrom: {configMapKeyRef: {name: all, key: threads}}
        - name: broker
          env: [{name: KAFKA_SESSION_TIMEOUT_MS, value: "7000"}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: all}
data:
  SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: "20"
  SPRING_KAFKA_LISTENER_ACK_MODE: record
  threads: "3"
  application.yml: |
    spring.kafka.consumer:
      max-poll-records: 30
      heartbeat-interval: 2s
  application-dev.properties: spring.kafka.consumer.heartbeat-interval=1s
)");
  EXPECT_EQ(at("max.poll.records"), "10 from k8s.yaml:10");
  EXPECT_EQ(at("ack_mode"), "record from k8s.yaml:21");
  EXPECT_EQ(at("concurrency"), "3 from k8s.yaml:22");
  EXPECT_EQ(at("heartbeat.interval.ms"), "2000 from k8s.yaml:26");
  EXPECT_EQ(output.err, "");
}

TEST_F(ConfigVariables, ThatComeFromASecretAreNotGuessed) {
  const std::string manifest = write("k8s.yaml", std::string(deployment) + R"(          env:
            - {name: BATCH, valueFrom: {secretKeyRef: {name: s, key: k}}})");
  output = idemsim({"config", write("a.yml", "spring.kafka.consumer.max-poll-records: ${BATCH:5}"),
                    "--env-file", manifest});
  EXPECT_EQ(output.code, 2);
  EXPECT_TRUE(has(output.err, "${BATCH} has no value"));
}

TEST_F(ConfigVariables, OfTwoServicesAreNeverMixed) {
  const std::string billing = R"(services:
  kafka: {image: k, environment: {KAFKA_BROKER_ID: 1}}
  billing: {image: b, environment: [SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=10]}
)";
  read("compose.yaml", billing);
  EXPECT_EQ(at("max.poll.records"), "10 from compose.yaml:3");
  EXPECT_TRUE(has(
      refusal(
          "compose.yaml",
          billing + "  mail: {build: ., environment: {SPRING_KAFKA_LISTENER_ACK_MODE: record}}"),
      "compose.yaml:4: this container or ConfigMap has settings for Kafka, and so has the one at "
      "line 3; choose one with --binding: billing, mail"));
  read("compose.yaml",
       billing + "  mail: {build: ., environment: {SPRING_KAFKA_LISTENER_ACK_MODE: record}}",
       {"--binding", "mail"});
  EXPECT_EQ(at("ack_mode"), "record from compose.yaml:4");
  EXPECT_EQ(at("max.poll.records"), "500 from default");
}

}  // namespace
}  // namespace idemsim::test::config_variables_test

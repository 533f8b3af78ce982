// Tests how the consumer's settings are found in Compose files, Kubernetes manifests and Helm
// values.
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_manifests_test {
namespace {

using ConfigManifests = ConfigFiles;

TEST_F(ConfigManifests, GiveTheContainerThatConsumes) {
  for (const std::string other :
       {"spring.kafka.producer.bootstrap-servers=broker:9092", "SPRING_KAFKA_BOOTSTRAP_SERVERS=b",
        "SPRING_CLOUD_STREAM_BINDINGS_PAID_OUT_0_DESTINATION=paid",
        "KAFKA_CLUSTERS_0_NAME=local"}) {
    read("compose.yml", "services:\n  checkout: {image: a, environment: [" + other + R"(]}
  billing:
    environment:
      - spring.kafka.consumer.group-id=billing
      - spring.kafka.consumer.auto-offset-reset=earliest
)");
    EXPECT_EQ(json["container"], "billing");
    EXPECT_EQ(at("auto.offset.reset"), "earliest from compose.yml:6");
    EXPECT_EQ(output.err + not_understood(), "");
  }
}

TEST_F(ConfigManifests, GiveTheContainerThatIsNamedLikeTheApplication) {
  read("a.yml", "spring.application.name: billing\nspring.kafka.consumer.max-poll-records: 5",
       {"--env-file", write("compose.yml", R"(services:
  mail: {image: m, environment: {SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: 1}}
  billing: {image: b, environment: {SPRING_KAFKA_BOOTSTRAP_SERVERS: b}})")});
  EXPECT_EQ(at("max.poll.records"), "5 from a.yml:2");
}

TEST_F(ConfigManifests, OfComposeIncludeTheFilesThatComposeReads) {
  write("pay.env", "SPRING_KAFKA_LISTENER_ACK_MODE=record\nSPRING_KAFKA_LISTENER_CONCURRENCY=9");
  write("compose.override.yml",
        "services.pay.environment: [SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=3]");
  const std::string text = R"(services:
  base: {image: a, environment: {SPRING_KAFKA_LISTENER_CONCURRENCY: 2}}
  pay:
    extends: base
    configs: [{source: app, target: /config/application.yml}]
    env_file: )";
  const std::string configs =
      "\nconfigs.app.content: |\n  spring.kafka.consumer.heartbeat-interval: 1s\n";
  read("compose.yml", text + "pay.env" + configs, {"--binding", "pay"});
  EXPECT_EQ(at("ack_mode"), "record from pay.env:1");
  EXPECT_EQ(at("concurrency"), "2 from compose.yml:2");
  EXPECT_EQ(at("max.poll.records"), "3 from compose.override.yml:1");
  EXPECT_EQ(at("heartbeat.interval.ms"), "1000 from compose.yml:8");
  EXPECT_EQ(not_understood(), "");
  read("compose.yml", text + "[{path: gone.env, required: false}]" + configs, {"--binding", "pay"});
  EXPECT_TRUE(has(not_understood(), "compose.yml:6: env_file: this file was not found"));
}

TEST_F(ConfigManifests, GiveArgumentsInSpringBootsOrder) {
  const std::string text = R"(services.pay:
  image: pay
  environment:
    SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: 1
)";
  const std::string flags = "    JAVA_OPTS: -Xmx1g -Dspring.kafka.consumer.maxPollRecords=2\n";
  const std::string object =
      R"(    SPRING_APPLICATION_JSON: '{"spring": {"kafka.consumer.max-poll-records": 3}}')"
      "\n";
  const std::string command =
      "  command: sh -c 'java -jar a.jar --spring.kafka.consumer.max-poll-records=\"4\"'\n";
  EXPECT_EQ(values_of("compose.yml", text + flags)["max.poll.records"], 2);
  EXPECT_EQ(values_of("compose.yml", text + object + flags)["max.poll.records"], 3);
  EXPECT_EQ(values_of("compose.yml", text + object + flags + command)["max.poll.records"], 4);
  EXPECT_EQ(output.err + not_understood(), "");
}

TEST_F(ConfigManifests, GiveTheFileInAConfigMap) {
  for (const char* data :
       {"application.yml: |\n    spring.kafka.consumer.max-poll-records: 10\n",
        "application.properties: |-\n    spring.kafka.consumer.max-poll-records=10\n    a=b\n",
        ("billing.yaml: |\n    spring.kafka.consumer.max-poll-records: 10\n"
         "  logback.xml: |\n    <kafka/>\n"),
        "consumer.conf: |\n    max.poll.records=10\n    group.id=billing\n",
        "app.env: |\n    SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS=10\n",
        "other: a\n  spring.kafka.consumer.max-poll-records: '10'\n"}) {
    read("a.yaml", std::string("kind: ConfigMap\ndata:\n  ") + data);
    EXPECT_EQ(at("max.poll.records"), "10 from a.yaml:4") << data;
    EXPECT_EQ(output.err + not_understood(), "") << data;
  }
}

TEST_F(ConfigManifests, GiveEachContainerOnlyWhatItMounts) {
  const std::string text = R"yaml(kind: List
apiVersion: v1
items:
  - {kind: ConfigMap, metadata.name: a, data: {application.yml: "spring.kafka.listener.concurrency: 2"}}
  - {kind: ConfigMap, metadata.name: b, data: {application.yml: "spring.kafka.listener.concurrency: 3"}}
  - kind: StatefulSet
    spec.template.spec:
      volumes: [{name: one, configMap.name: a}, {name: two, configMap.name: b}]
      containers:
        - {name: mail, volumeMounts: [{name: one, mountPath: /config}]}
        - name: billing
          volumeMounts: [{name: two, mountPath: /config}]
          args: ["--spring.kafka.consumer.max-poll-records=$(BATCH)"]
          env: [{name: TENS, value: "4"}, {name: BATCH, value: "$(TENS)0"}]
)yaml";
  EXPECT_TRUE(has(refusal("a.yaml", text), "--binding: mail, billing"));
  read("a.yaml", text, {"--binding", "billing"});
  EXPECT_EQ(at("concurrency"), "3 from a.yaml:5");
  EXPECT_EQ(at("max.poll.records"), "40 from a.yaml:13");
}

TEST_F(ConfigManifests, ThatReferToWhatTheyDoNotHoldAreNotUnderstood) {
  for (const char* more :
       {"envFrom: [{configMapRef: {name: gone}}]", "envFrom: [{secretRef: {name: gone}}]",
        "volumeMounts: [{name: gone, mountPath: /app/config}]"}) {
    read("a.yaml", std::string("kind: Pod\nspec.containers:\n- env: [{name: "
                               "SPRING_KAFKA_CONSUMER_GROUP_ID, value: g}]\n  ") +
                       more);
    EXPECT_TRUE(has(not_understood(), "a.yaml:4: ")) << more;
  }
}

TEST_F(ConfigManifests, OfHelmGiveTheirVariablesInAnyForm) {
  read("values.yaml", R"(labels: {app: billing, group: payments}
jvm-flags: "-Dspring.profiles.active=prod"
env: |
  - name: SPRING_KAFKA_CONSUMER_GROUP_ID
    value: billing
  - name: HEAP
    value: {{ .Values.heap | quote }}
)");
  EXPECT_EQ(at("group.id"), "billing from values.yaml:4");
  EXPECT_EQ(json["profiles"][0], "prod");
  for (const char* values :
       {"extraEnvVars:\n- {name: SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS, value: '10'}",
        "billing.env:\n  SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: 10\nmail.env.A: b",
        "env.open:\n  SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: 10",
        "configMap.data:\n  SPRING_KAFKA_CONSUMER_MAX_POLL_RECORDS: 10",
        "config:\n  spring: {kafka.consumer.max-poll-records: 10}",
        "applicationYaml: |\n  spring.kafka.consumer.max-poll-records: 10\n",
        "files.application.properties: |\n  spring.kafka.consumer.max-poll-records=10\n",
        "args:\n- --spring.kafka.consumer.max-poll-records=10"}) {
    read("values.yaml", std::string("replicaCount: 2\n") + values);
    EXPECT_EQ(at("max.poll.records"), "10 from values.yaml:3") << values;
    EXPECT_EQ(output.err + not_understood(), "") << values;
  }
}

TEST_F(ConfigManifests, OfHelmWithOnlyTheChartsOwnKeysAreCalledByTheirName) {
  EXPECT_TRUE(
      has(refusal("values.yaml", "replicaCount: 2\nkafka.maxPollRecords: 10"), "Helm values"));
  EXPECT_TRUE(has(output.err, "--set consumer.max.poll.records=10"));
}

TEST_F(ConfigManifests, WithOnlyCustomVariablesNameThemAllWithTheirValues) {
  const std::string text =
      "KAFKA_GROUP_ID=billing\nKAFKA_AUTO_OFFSET_RESET=earliest\nKAFKA_ENABLE_AUTO_COMMIT=false\n"
      "KAFKA_SESSION_TIMEOUT_MS=20000\nKAFKA_MAX_POLL_INTERVAL_MS=300000\n";
  EXPECT_TRUE(
      has(refusal("a.env", text),
          "--set consumer.auto.offset.reset=earliest --set consumer.enable.auto.commit=false "
          "--set consumer.session.timeout.ms=20000 --set consumer.max.poll.interval.ms=300000"));
  EXPECT_TRUE(has(refusal("a.env", "APP_KAFKA_ACKS=1\nMAX_POLL_RECORDS=hunter2"),
                  "--set producer.acks=1 --set consumer.max.poll.records=VALUE"));
}

}  // namespace
}  // namespace idemsim::test::config_manifests_test

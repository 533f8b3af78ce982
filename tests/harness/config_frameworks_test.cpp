// Tests the rules by which each framework and client reads its configuration.
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_frameworks_test {
namespace {

class ConfigRules : public ConfigFiles {
 protected:
  /// The warnings for a Spring consumer that also has these properties.
  std::string warnings_for(const std::string& properties) {
    read("a.properties", "spring.kafka.consumer.group-id=billing\n" + properties);
    return output.err;
  }
};

TEST_F(ConfigRules, NameAFormatThatIsNotRead) {
  EXPECT_TRUE(has(refusal("appsettings.json", R"({"Kafka": {"GroupId": "g"}})"), "JSON, as in"));
  EXPECT_TRUE(has(refusal("a.yml", "spring:\n\tkafka:\n\t\tconsumer.group-id: g\n"),
                  "a.yml:2: YAML cannot be indented with tabs"));
  EXPECT_TRUE(has(refusal("a.yml", "```yaml\nspring.kafka.consumer:\n  group-id: g\n```\n"),
                  "a.yml:1: this line is the fence of a Markdown code block"));
}

TEST_F(ConfigRules, LeaveAMavenTokenUnlessASettingNeedsIt) {
  read("a.yml",
       "spring:\n  application.version: @project.version@\n  kafka.consumer.max-poll-records: 10");
  EXPECT_EQ(at("max.poll.records"), "10 from a.yml:3");
  EXPECT_TRUE(has(refusal("a.yml", "spring.kafka.consumer.max-poll-records: @batch@"),
                  "@batch@ is a part of a template"));
}

TEST_F(ConfigRules, TakeOnlyTheConsumersSectionsOfAnIniFile) {
  const std::string text =
      "[consumer]\nretry.backoff.ms=100\n; max.poll.interval.ms=1\n[default]\nretry.backoff.ms=5\n"
      "session.timeout.ms=9000\n[producer]\nretry.backoff.ms=900\n[mail]\nheartbeat.interval.ms="
      "1\n";
  read("a.ini", text);
  EXPECT_EQ(at("retry.backoff.ms"), "100 from a.ini:2");
  EXPECT_EQ(at("producer.retry.backoff.ms"), "900 from a.ini:8");
  EXPECT_EQ(at("session.timeout.ms"), "9000 from a.ini:6");
  EXPECT_EQ(at("heartbeat.interval.ms"), "3000 from default");
  EXPECT_TRUE(has(not_understood(), "a.ini:10: heartbeat.interval.ms: this is not a standard key"));
  EXPECT_TRUE(has(refusal("a.ini", text + "[other consumer]\n"), "a.ini:11: line 1 begins"));
}

TEST_F(ConfigRules, WarnWhereTheSimulationDiffersFromTheFile) {
  for (const auto& [properties, warning] : {
           std::pair{"spring.data.redis.cluster.nodes=hunter2:1", "simulated as one server"},
           {"#---\nspring.profiles=prod", "do not start with spring.profiles"},
       }) {
    EXPECT_TRUE(has(warnings_for(properties), warning));
    EXPECT_FALSE(has(output.err, "hunter2"));
  }
  EXPECT_EQ(warnings_for("spring.datasource.url=jdbc:postgresql://db/b\n"
                         "spring.kafka.consumer.properties.group.instance.id=${HOSTNAME}"),
            "");
}

TEST_F(ConfigRules, RefuseAGroupThatEachProcessHasToItself) {
  const std::string text = "spring.kafka.consumer.group-id=billing-${random.uuid}";
  EXPECT_TRUE(has(refusal("a.properties", text), "a group of its own"));
  read("a.properties", text, {"--set", "group.name=billing"});
  EXPECT_EQ(at("group.id"), "billing from --set");
}

TEST_F(ConfigRules, RefuseAnOffsetResetThatTheJavaClientRefuses) {
  for (const std::string word : {"EARLIEST", "smallest"}) {
    EXPECT_TRUE(has(refusal("a.properties", "spring.kafka.consumer.auto-offset-reset=" + word),
                    "the Java client would not start"));
    read("a.conf", "debug=all\nauto.offset.reset=" + word);
    EXPECT_EQ(at("auto.offset.reset"), "earliest from a.conf:2");
  }
}

TEST_F(ConfigRules, RefuseWhatLibrdkafkaRefusesButLetAScenarioTryIt) {
  for (const std::string setting :
       {"max.poll.interval.ms=10000", "partition.assignment.strategy=sticky",
        "partition.assignment.strategy=cooperative-sticky,range"}) {
    EXPECT_TRUE(has(refusal("a.conf", "debug=all\n" + setting), "a.conf:2: "));
    EXPECT_TRUE(has(output.err, "librdkafka would not start"));
    output = idemsim(
        {"run", "baseline", "--set", "client.kind=librdkafka", "--set", "consumer." + setting});
    EXPECT_EQ(output.code, 0);
    EXPECT_TRUE(has(output.err, "librdkafka would not start"));
  }
  read("a.conf", "debug=all\nauto.commit.interval.ms=0\nenable.auto.commit=true");
  EXPECT_EQ(at("enable.auto.commit"), "false from a.conf:2");
}

TEST_F(ConfigRules, SayWhenOnlyDefaultsAreLeft) {
  const std::string servers = "spring.kafka.bootstrap-servers=b\n";
  read("a.properties", servers);
  EXPECT_TRUE(has(output.err, "the framework's defaults are used"));
  read("a.properties", "kafka.consumer.maxPollIntervalMs=1000\n",
       {"--set", "consumer.max.poll.interval.ms=1000"});
  EXPECT_EQ(at("max.poll.interval.ms"), "1000 from --set");
  for (const std::string producer : {"spring.kafka.producer.acks=all",
                                     "spring.cloud.stream.kafka.binder.brokers=b\n"
                                     "spring.cloud.stream.bindings.paid-out-0.destination=p"}) {
    EXPECT_TRUE(has(refusal("a.properties", servers + producer), "no standard consumer setting"));
    EXPECT_FALSE(has(output.err, "no group"));
  }
}

TEST_F(ConfigRules, EndSpringsRetryTopicsInADeadLetter) {
  warnings_for("spring.kafka.retry.topic.enabled=true\nspring.kafka.retry.topic.attempts=4");
  EXPECT_EQ(at("max_attempts"), "4 from a.properties:3");
  EXPECT_EQ(at("on_exhausted"), "dead-letter from a.properties:2");
  EXPECT_FALSE(has(json["hazards"].dump(), "its order is lost"));
  EXPECT_EQ(at("retry"), "topics from a.properties:2");
}

TEST_F(ConfigRules, RetryInPlaceIfTheListenerCannotHaveRetryTopics) {
  EXPECT_TRUE(
      has(warnings_for("spring.kafka.retry.topic.enabled=true\nspring.kafka.listener.type=batch"),
          "retried in place"));
  EXPECT_EQ(at("retry"), "seek from a.properties:2");
}

TEST_F(ConfigRules, RunTheListenerInATransactionIfThereIsAPrefix) {
  warnings_for(
      "spring.kafka.producer.transaction-id-prefix=tx-${random.uuid}\n"
      "spring.kafka.producer.properties.transaction.timeout.ms=5000\n"
      "spring.kafka.consumer.isolation-level=read_committed");
  EXPECT_EQ(at("producer.transactional.id"), "set from a.properties:2");
  EXPECT_EQ(at("producer.transaction.timeout.ms"), "5000 from a.properties:3");
  EXPECT_EQ(at("isolation.level"), "read-committed from a.properties:4");
}

TEST_F(ConfigRules, GiveABindingItsBindersSettingsAndBootsAckMode) {
  read("a.yml", R"(spring.kafka.listener: {ack-mode: record, concurrency: 4}
spring.cloud.stream:
  bindings.pay-in-0: {group: billing, binder: main, consumer.retryable-exceptions.a.B: false}
  bindings.mail-in-0: {group: mail, binder: queue}
  kafka.binder.configuration.max.poll.records: 20
  binders.queue.type: rabbit
  binders.other: {type: kafka, environment.spring.kafka.consumer.heartbeat-interval: 1s}
  binders.main:
    type: kafka
    environment.spring.cloud.stream.kafka.binder.configuration.max.poll.records: 10
)");
  EXPECT_EQ(json["binding"], "pay-in-0");
  EXPECT_EQ(at("max.poll.records"), "10 from a.yml:10");
  EXPECT_EQ(at("ack_mode"), "record from a.yml:1");
  EXPECT_EQ(at("concurrency"), "1 from default");
  EXPECT_EQ(at("heartbeat.interval.ms"), "3000 from default");
  EXPECT_TRUE(has(not_understood(), "retryable-exceptions: this is not modelled"));
  EXPECT_EQ(json["warnings"].size(), 1U);
}

TEST_F(ConfigRules, TakeNoOtherBrokersBindingForKafkas) {
  for (const std::string binder : {"default-binder: rabbit", "rabbit.binder.nodes: n"}) {
    read("a.yml",
         "spring.kafka: {consumer.group-id: billing, listener.concurrency: 4}\n"
         "spring.cloud.stream:\n  bindings.mail-in-0.group: mail\n  " +
             binder);
    EXPECT_EQ(json["dialect"], "spring");
    EXPECT_TRUE(has(output.err, "the settings of a @KafkaListener"));
    EXPECT_EQ(at("group.id"), "billing from a.yml:1");
    EXPECT_EQ(at("concurrency"), "4 from a.yml:1");
  }
}

TEST_F(ConfigRules, TakeNoKafkaStreamsBindingForAConsumerUnlessItIsNamed) {
  const std::string text =
      "spring.cloud.stream: {bindings.pay-in-0.destination: p, kafka.streams.binder.brokers: b}";
  EXPECT_TRUE(has(refusal("a.yml", text), "this file configures Kafka Streams"));
  read("a.yml", text, {"--binding", "pay-in-0"});
  EXPECT_TRUE(has(not_understood(), "the binding has no group"));
}

TEST_F(ConfigRules, ReadAQuarkusChannel) {
  const std::string text = R"(kafka.max.poll.records=20
kafka.session.timeout.ms=9000
mp.messaging.incoming.pay-in.connector=smallrye-kafka
mp.messaging.incoming.pay-in.max.poll.records=10
%prod.mp.messaging.incoming.pay-in.failure-strategy=ignore
%dev.mp.messaging.incoming.pay-in.commit-strategy=latest
mp.messaging.incoming.mail.connector=smallrye-amqp
mp.messaging.outgoing.paid.request.timeout.ms=1
)";
  read("a.properties", text);
  EXPECT_EQ(json["dialect"], "quarkus");
  EXPECT_EQ(at("max.poll.records"), "10 from a.properties:4");
  EXPECT_EQ(at("session.timeout.ms"), "9000 from a.properties:2");
  EXPECT_EQ(at("request.timeout.ms"), "30000 from default");
  EXPECT_EQ(at("commit"), "interval from default");
  EXPECT_TRUE(has(json["hazards"].dump(), "the failure strategy `ignore`"));
  EXPECT_FALSE(has(json["hazards"].dump(), "max.poll.interval.ms"));
  EXPECT_EQ(json["warnings"].size(), 1U);

  read("a.properties", text,
       {"--profile", "dev", "--env-file",
        write("a.env", "MP_MESSAGING_INCOMING_PAY_IN_MAX_POLL_RECORDS=3")});
  EXPECT_EQ(at("max.poll.records"), "3 from a.env:1");
  EXPECT_EQ(at("commit"), "async-record from a.properties:6");
  EXPECT_EQ(at("on_exhausted"), "stop from default");
  EXPECT_TRUE(
      has(refusal("a.properties", "mp.messaging.outgoing.paid.topic=p"), "no incoming channel"));
}

TEST_F(ConfigRules, LetQuarkusLoseAnOrderUnderAutoCommit) {
  const auto crashes_with = [this](const std::string& more) {
    const std::string channel = "mp.messaging.incoming.pay.connector=smallrye-kafka\n";
    return idemsim({"explore", "baseline", "--strategy", "inbox", "--set", "charge=database",
                    "--faults", "crash", "--config", write("a.properties", channel + more)});
  };
  EXPECT_EQ(crashes_with("").code, 0);
  EXPECT_TRUE(has(crashes_with("mp.messaging.incoming.pay.enable.auto.commit=true").out, "LOST"));
}

TEST_F(ConfigRules, ReadAMicronautConsumer) {
  const std::string text = R"(micronaut.application.name: billing
kafka:
  session.timeout.ms: 9000
  producers.default.request.timeout.ms: 1
  consumers:
    default: {heartbeat.interval.ms: 1000}
    billing: {max.poll.records: 10}
)";
  EXPECT_TRUE(has(refusal("a.yml", text), "choose one with --binding: default, billing"));
  read("a.yml", text, {"--binding", "billing"});
  EXPECT_EQ(at("max.poll.records"), "10 from a.yml:7");
  EXPECT_EQ(at("session.timeout.ms"), "9000 from a.yml:3");
  EXPECT_EQ(at("heartbeat.interval.ms"), "3000 from default");
  EXPECT_EQ(at("request.timeout.ms"), "30000 from default");
  EXPECT_TRUE(has(json["hazards"].dump(), "errorStrategy"));
  EXPECT_EQ(json["warnings"].size(), 1U);
}

}  // namespace
}  // namespace idemsim::test::config_frameworks_test

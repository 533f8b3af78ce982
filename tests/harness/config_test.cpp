// Tests the import of Spring, Spring Cloud Stream, Java and librdkafka configuration files.
#include <nlohmann/json.hpp>

#include "harness/config/import/import.hpp"
#include "harness/config/syntax/entry.hpp"
#include "tests/support/config_files.hpp"

namespace idemsim::test::harness_config_test {
namespace {

using Config = ConfigFiles;

TEST_F(Config, ReadsPropertiesAsJavaDoes) {
  read("c.properties",
       "# a comment does not go on \\\n"
       "max.poll.records : 7\n"
       "! nor this \\\n"
       "session.timeout.ms 10\\\n   000\n"
       "max\\u002epoll.interval.ms=1\nmax.poll.interval.ms=60000  \n"
       "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor,"
       "\\\n"
       "  org.apache.kafka.clients.consumer.RangeAssignor\n");
  EXPECT_EQ(json["dialect"], "java");
  EXPECT_EQ(at("max.poll.records"), "7 from c.properties:2");
  EXPECT_EQ(at("session.timeout.ms"), "10000 from c.properties:4");
  EXPECT_EQ(at("max.poll.interval.ms"), "60000 from c.properties:7");
  EXPECT_EQ(at("partition.assignment.strategy"), "cooperative-sticky,range from c.properties:8");
  EXPECT_EQ(at("enable.auto.commit"), "true from default");
  EXPECT_EQ(output.err, "");
}

TEST_F(Config, KnowsLibrdkafkaByItsKeysAndTakesItsDefaults) {
  read("c.conf", "sasl.mechanisms=PLAIN\nfetch.wait.max.ms=100\nauto.offset.reset=smallest");
  EXPECT_EQ(at("auto.offset.reset"), "earliest from c.conf:3");
  EXPECT_EQ(at("fetch.max.wait.ms"), "100 from c.conf:2");
  EXPECT_EQ(at("partition.assignment.strategy"), "range,roundrobin from default");
  EXPECT_EQ(at("enable.auto.offset.store"), "true from default");
  EXPECT_FALSE(json["settings"].contains("max.poll.records"));
  EXPECT_TRUE(has(json["hazards"].dump(), "A crash can lose that order"));
}

TEST_F(Config, SaysWhichDialectItAssumed) {
  read("c.properties", "group.id=g\n");
  EXPECT_TRUE(has(not_understood(), "Java was assumed (choose with --dialect"));
  read("c.properties", "group.id=g\n", {"--dialect", "librdkafka"});
  EXPECT_EQ(json["dialect"], "librdkafka");
  EXPECT_EQ(output.err, "");
}

TEST_F(Config, GivesOneResultForEverySpelling) {
  const auto wanted = values_of("a.yml",
                                "spring:\n  kafka:\n    consumer:\n      max-poll-records: 9\n"
                                "    listener:\n      ack-mode: manual_immediate\n");
  EXPECT_EQ(wanted["max.poll.records"], 9);
  EXPECT_EQ(wanted["ack_mode"], "manual-immediate");
  EXPECT_EQ(values_of("a.properties",
                      "spring.kafka.consumer.maxPollRecords=9\n"
                      "spring.kafka.listener.ackMode=MANUAL_IMMEDIATE\n"),
            wanted);
  EXPECT_EQ(values_of("a.yaml",
                      "spring.kafka:\n  consumer.max_poll_records: '9'\n"
                      "  listener: {ack_mode: manualImmediate}\n"),
            wanted);
}

TEST_F(Config, ReadsTheShutdownTimeout) {
  for (const std::string consumer :
       {"spring.kafka.consumer.group-id=g\n", "spring.cloud.stream.bindings.pay-in-0.group=g\n"}) {
    read("a.properties", consumer + "spring.lifecycle.timeout-per-shutdown-phase=2m\n");
    EXPECT_EQ(at("shutdown_timeout"), "120000 from a.properties:2");
    EXPECT_EQ(output.err, "");
  }
}

TEST_F(Config, KnowsWhichDeserializersCanThrow) {
  const auto throws = [this](const std::string& key, const std::string& value) {
    read("a.properties", "spring.kafka.consumer.key-deserializer=a.b." + key +
                             "\nspring.kafka.consumer.value-deserializer=a.b." + value + "\n");
    return at("deserializer_throws");
  };
  for (const char* value :
       {"StringDeserializer", "ByteArrayDeserializer", "ErrorHandlingDeserializer"}) {
    EXPECT_EQ(throws("StringDeserializer", value), "false from a.properties:2") << value;
    EXPECT_FALSE(has(json["hazards"].dump(), "every poll() fails"));
  }
  for (const char* value : {"JsonDeserializer", "KafkaAvroDeserializer", "OurOwnDeserializer"}) {
    EXPECT_EQ(throws("ErrorHandlingDeserializer", value), "true from a.properties:2") << value;
    EXPECT_TRUE(has(json["hazards"].dump(), "every poll() fails"));
  }
  EXPECT_EQ(throws("UUIDDeserializer", "ErrorHandlingDeserializer"), "true from a.properties:1");
}

TEST_F(Config, TakesTheDeserializerThatKafkaWouldGet) {
  const std::string boot = "spring.kafka.consumer.value-deserializer=JsonDeserializer\n";
  read("a.properties",
       "spring.kafka.consumer.properties.value.deserializer=StringDeserializer\n" + boot);
  EXPECT_EQ(at("deserializer_throws"), "false from a.properties:1");
  read("a.properties", "spring.kafka.properties.value.deserializer=JsonDeserializer\n");
  EXPECT_FALSE(json["settings"].contains("deserializer_throws"));

  const std::string binding = "spring.cloud.stream.bindings.pay-in-0.group=g\n";
  read("a.properties", binding);
  EXPECT_FALSE(json["settings"].contains("deserializer_throws"));
  read("a.properties", binding + boot);
  EXPECT_EQ(at("deserializer_throws"), "true from a.properties:2");
  read("a.properties", binding +
                           "spring.cloud.stream.kafka.bindings.pay-in-0.consumer.configuration."
                           "value.deserializer=ErrorHandlingDeserializer\n" +
                           boot);
  EXPECT_EQ(at("deserializer_throws"), "false from a.properties:2");

  read("c.properties", "value.deserializer=LongDeserializer\n");
  EXPECT_EQ(at("deserializer_throws"), "true from c.properties:1");
}

TEST_F(Config, AssumesThatAnUnknownDeserializerThrows) {
  read("a.properties", "spring.kafka.consumer.value-deserializer=${NO_SUCH_DESERIALIZER}\n");
  EXPECT_EQ(at("deserializer_throws"), "true from a.properties:1");
  EXPECT_TRUE(has(output.err, "--set client.deserializer_throws=false"));
}

TEST_F(Config, FlattensTheKeysOfAMap) {
  read("a.yml",
       "spring.kafka.consumer.properties:\n  max.poll.records: 1_0\n  auto:\n"
       "    offset.reset: earliest\n  \"[session.timeout.ms]\": 20000\n"
       "  [max.poll.interval.ms]: 9000\n");
  EXPECT_EQ(at("max.poll.records"), "10 from a.yml:2");
  EXPECT_EQ(at("auto.offset.reset"), "earliest from a.yml:4");
  EXPECT_EQ(at("session.timeout.ms"), "20000 from a.yml:5");
  EXPECT_EQ(at("max.poll.interval.ms"), "9000 from a.yml:6");
  read("a.properties", "spring.kafka.consumer.properties[max.poll.records]=3\n");
  EXPECT_EQ(at("max.poll.records"), "3 from a.properties:1");
}

TEST_F(Config, LetsTheMoreSpecificPlaceWinWhereverItStands) {
  const std::string shared = "spring.kafka.properties.max.poll.records=1\n";
  const std::string typed = "spring.kafka.consumer.max-poll-records=2\n";
  const std::string own = "spring.kafka.consumer.properties.max.poll.records=3\n";
  EXPECT_EQ(values_of("a.properties", shared)["max.poll.records"], 1);
  EXPECT_EQ(values_of("a.properties", typed + shared)["max.poll.records"], 2);
  EXPECT_EQ(values_of("a.properties", own + typed + shared)["max.poll.records"], 3);
  EXPECT_EQ(values_of("a.properties",
                      "spring.kafka.consumer.maxPollRecords=4\n" + typed)["max.poll.records"],
            2);
}

TEST_F(Config, ReadsDurationsAsMilliseconds) {
  const std::string key = "spring.kafka.consumer.heartbeat-interval=";
  for (const auto& [text, wanted] :
       {std::pair{"1S", 1000}, {"500ms", 500}, {"PT3S", 3000}, {"pt0.25s", 250}, {"1500", 1500}}) {
    EXPECT_EQ(values_of("a.properties", key + text)["heartbeat.interval.ms"], wanted);
  }
  EXPECT_TRUE(has(refusal("a.properties", key + "1.5s"), "a.properties:1: "));
  EXPECT_TRUE(has(refusal("a.properties", "spring.kafka.properties.session.timeout.ms=10s"),
                  "only a number of milliseconds"));
}

TEST_F(Config, ResolvesPlaceholders) {
  read("a.properties",
       "spring.kafka.consumer.max-poll-records=${IDEMSIM_A:${IDEMSIM_B:12}}\n"
       "spring.kafka.consumer.group-id=${IDEMSIM_UNSET}\n"
       "spring.kafka.consumer.heartbeat-interval=${app.beat}${IDEMSIM_A:}\n"
       "spring.kafka.bootstrap-servers=${IDEMSIM_UNSET}\n"
       "spring.kafka.listener.concurrency=${n${IDEMSIM_A:a:b}}\nna\\:b=4\napp.beat=2s\n");
  EXPECT_EQ(at("max.poll.records"), "12 from a.properties:1");
  EXPECT_EQ(at("heartbeat.interval.ms"), "2000 from a.properties:3");
  EXPECT_EQ(at("concurrency"), "4 from a.properties:5");
}

TEST_F(Config, NeedsAPlaceholderOnlyIfNothingElseGivesTheSetting) {
  const std::string text = "spring.kafka.consumer.max-poll-records=${IDEMSIM_UNSET}\n";
  EXPECT_TRUE(has(refusal("a.properties", text), "${IDEMSIM_UNSET} has no value"));
  read("a.properties", text, {"--set", "consumer.max.poll.records=5"});
  EXPECT_EQ(at("max.poll.records"), "5 from --set");

  const auto import = harness::config::import_file(
      write("a.properties", text),
      {.environment = [](const std::string& name) -> std::optional<std::string> {
        return name == "IDEMSIM_UNSET" ? std::optional("8") : std::nullopt;
      }});
  EXPECT_EQ(import.find("consumer.max.poll.records")->value.text, "8");
  EXPECT_TRUE(has(import.find("consumer.max.poll.records")->source, ":1, from $IDEMSIM_UNSET"));
}

TEST_F(Config, AppliesOnlyTheActiveDocuments) {
  const std::string key = "spring.kafka.consumer.max-poll-records: ";
  const std::string text = key + "1\nspring.profiles.group.live: eu\n---\n" +
                           "spring.config.activate.on-profile: dev, test\n" + key + "2\n---\n" +
                           "spring.profiles: old\n" + key + "3\n---\n" +
                           "spring.config.activate.on-profile: eu & !(dev | old)\n" + key + "4\n";
  write("a-file.properties", "spring.kafka.consumer.max-poll-records=5");
  EXPECT_EQ(values_of("a.yml", text)["max.poll.records"], 1);
  EXPECT_EQ(values_of("a.yml", "spring.profiles.active: test\n" + text)["max.poll.records"], 2);
  for (const auto& [profile, wanted] :
       {std::pair{"test", 2}, {"old", 3}, {"live", 4}, {"eu,dev", 2}, {"file", 5}}) {
    EXPECT_EQ(values_of("a.yml", text, {"--profile", profile})["max.poll.records"], wanted)
        << profile;
    EXPECT_EQ(json["warnings"].size(), 1U);
    EXPECT_TRUE(has(output.err, "a.yml:7: Spring Boot 3 and later do not start"));
  }
  read("a.yml", text, {"--profile", "prd"});
  EXPECT_TRUE(has(not_understood(), "--profile prd: neither a document"));
  EXPECT_EQ(values_of("b.properties",
                      key + "1\n#---\nspring.profiles=x\n" + key + "2")["max.poll.records"],
            1);
}

TEST_F(Config, WarnsOfKeysThatLookRightAndAreIgnored) {
  read("a.yml",
       "spring.kafka.consumer:\n  session-timeout-ms: 10000\n  max-pol-records: 1\n"
       "  fetch-min-size: 10\n  properties:\n    enable-auto-commit: true\n"
       "    partition.assignment.strategy: [roundrobin]\n");
  EXPECT_EQ(at("session.timeout.ms"), "45000 from default");
  EXPECT_EQ(at("enable.auto.commit"), "false from default");
  EXPECT_EQ(json["warnings"].size(), 5U);
  EXPECT_TRUE(has(output.err, "a.yml:2: spring.kafka.consumer.session-timeout-ms: Spring ignores"));
  EXPECT_TRUE(has(output.err, "write spring.kafka.consumer.properties.session.timeout.ms"));
  EXPECT_TRUE(has(output.err, "did you mean \"max-poll-records\""));
  EXPECT_TRUE(has(output.err, "fetch-min-size: this is not modelled"));
  EXPECT_TRUE(has(output.err, "the correct name is enable.auto.commit"));
  EXPECT_TRUE(has(output.err, "Kafka never sees a YAML list"));
}

TEST_F(Config, MakesAMemberOfEachListenerThread) {
  const Output run = idemsim({"run", "baseline", "--set", "topic.partitions=5", "--set",
                              "group.members=A", "--describe-at", "1s", "--format", "json",
                              "--config", write("a.yml", "spring.kafka.listener.concurrency: 5")});
  std::set<std::string> members;
  const auto result = nlohmann::json::parse(run.out);
  for (const auto& row : result["describe"]["partitions"])
    members.insert(row["consumer_id"].get<std::string>());
  EXPECT_EQ(members.size(), 5U);
}

TEST_F(Config, RefusesAutoCommitWithManualAcksAsSpringDoes) {
  EXPECT_TRUE(has(
      refusal("a.yml",
              "spring.kafka:\n  consumer.enable-auto-commit: yes\n  listener.ack-mode: manual\n"),
      "Consumer cannot be configured for auto commit for ackMode MANUAL"));
}

TEST_F(Config, ReadsOneBindingOfSpringCloudStream) {
  const std::string text = R"(spring.cloud.stream:
  bindings:
    pay-in-0: {group: g, consumer: {concurrency: 2, maxAttempts: 5}}
    audit-in-0: {group: h}
    pay-out-0: {destination: paid}
  kafka:
    binder.configuration: {max.poll.records: 20, session.timeout.ms: 10000}
    bindings.pay-in-0.consumer:
      ackMode: MANUAL
      startOffset: latest
      enableDlq: true
      configuration.max.poll.records: 30
)";
  EXPECT_TRUE(has(refusal("a.yml", text), "choose one with --binding: pay-in-0, audit-in-0"));
  read("a.yml", text, {"--binding", "pay-in-0"});
  EXPECT_EQ(at("ack_mode"), "manual from a.yml:9");
  EXPECT_EQ(at("auto.offset.reset"), "latest from a.yml:10");
  EXPECT_EQ(at("max.poll.records"), "30 from a.yml:12");
  EXPECT_EQ(at("max_attempts"), "5 from a.yml:3");
  EXPECT_EQ(json["settings"]["on_exhausted"]["value"], "dead-letter");
  EXPECT_EQ(output.err, "");
  read("a.yml", text, {"--binding", "audit-in-0"});
  EXPECT_EQ(at("auto.offset.reset"), "earliest from default");
  EXPECT_EQ(at("max.poll.records"), "20 from a.yml:7");
  EXPECT_EQ(at("max_attempts"), "3 from default");
}

TEST_F(Config, NeverRunsOnDefaultsForACustomPrefix) {
  for (const std::string other : {"", "spring.kafka.bootstrap-servers=b\n"}) {
    const std::string path =
        write("a.properties", other + "kafka.consumer.maxPollIntervalMs=1000\n");
    const Output run = idemsim({"run", "baseline", "--config", path});
    EXPECT_EQ(run.code, 2);
    EXPECT_TRUE(has(run.err, "no standard consumer setting was found"));
    EXPECT_TRUE(has(run.err, "--set consumer.max.poll.interval.ms=1000"));
  }
}

TEST_F(Config, LeavesOtherClientsKeysAlone) {
  read("a.yml",
       "spring.kafka:\n  consumer.group-id: g\n  producer.properties.request.timeout.ms: 1\n"
       "  streams.properties.max.poll.records: 2\nkafka-streams.max.poll.records: 3\n");
  EXPECT_EQ(at("request.timeout.ms"), "30000 from default");
  EXPECT_EQ(at("max.poll.records"), "500 from default");
  EXPECT_EQ(output.err, "");
}

TEST_F(Config, MergesAnchors) {
  read("a.yml",
       "base: &b {max-poll-records: 4, auto-offset-reset: earliest}\n"
       "spring.kafka.consumer:\n  max-poll-records: 6\n  <<: *b\n");
  EXPECT_EQ(at("max.poll.records"), "6 from a.yml:3");
  EXPECT_EQ(at("auto.offset.reset"), "earliest from a.yml:1");
  EXPECT_TRUE(has(refusal("a.yml", "a: 1\na: 2\n"), "a.yml:2: this key is also on line 1"));
}

TEST_F(Config, SaysHowLongEachRecordMayTake) {
  const Output text =
      idemsim({"config", write("a.yml", "spring.kafka.consumer.max-poll-records: 100")});
  EXPECT_TRUE(has(text.out, "Each record may take 3s on average"));
}

}  // namespace
}  // namespace idemsim::test::harness_config_test

// Tests the producer's settings, the values that a client refuses, and the keys that map to
// nothing.
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_values_test {
namespace {

class ConfigValues : public ConfigFiles {
 protected:
  void read_spring(const std::string& properties, Flags flags = {}) {
    read("a.properties", "spring.kafka.consumer.group-id=billing\n" + properties, std::move(flags));
  }
  const std::string channel = "mp.messaging.incoming.orders.connector=smallrye-kafka\n";
};

TEST_F(ConfigValues, OfTheProducerAreReadInEveryDialect) {
  const std::string stream =
      "spring.cloud.stream.bindings.pay-in-0.group=g\nspring.cloud.stream.kafka.";
  for (const std::string& text : std::vector<std::string>{
           "spring.kafka.consumer.group-id=g\nspring.kafka.producer.acks=1",
           "spring.kafka.consumer.group-id=g\nspring.kafka.properties.acks=1",
           ("spring.kafka.consumer.group-id=g\nspring.kafka.producer.properties.acks=1\n"
            "spring.kafka.producer.acks=all"),
           stream + "binder.required-acks=1", stream + "binder.producer-properties.acks=1",
           stream + "bindings.paid-out-0.producer.configuration.acks=1",
           channel + "mp.messaging.outgoing.paid.acks=1",
           "kafka.consumers.default.max.poll.records=1\nkafka.producers.default.acks=1",
           "max.poll.records=1\nacks=1", "debug=all\nrequest.required.acks=1\ngroup.id=g"}) {
    read("a.properties", text);
    EXPECT_EQ(at("producer.acks"), "1 from a.properties:2") << text;
    EXPECT_EQ(json["settings"]["producer.enable.idempotence"]["value"], false) << text;
    EXPECT_EQ(not_understood(), "") << text;
  }
  read_spring(
      "spring.kafka.producer.retries=3\nspring.kafka.producer.properties.delivery.timeout.ms="
      "40000\n"
      "spring.kafka.properties.retry.backoff.ms=50");
  EXPECT_EQ(at("producer.retries"), "3 from a.properties:2");
  EXPECT_EQ(at("producer.delivery.timeout.ms"), "40000 from a.properties:3");
  EXPECT_EQ(at("producer.retry.backoff.ms"), "50 from a.properties:4");
}

TEST_F(ConfigValues, OfTheProducerHaveEachLibrarysDefaults) {
  read("a.properties", channel + "mp.messaging.outgoing.paid.topic=paid");
  EXPECT_EQ(at("producer.acks"), "1 from default");
  read("a.properties", "debug=all\ngroup.id=g\nmessage.timeout.ms=5000");
  EXPECT_EQ(at("producer.enable.idempotence"), "false from default");
  EXPECT_EQ(at("producer.delivery.timeout.ms"), "5000 from a.properties:3");
  read("a.properties",
       channel + "mp.messaging.outgoing.paid.acks=all\nmp.messaging.outgoing.log.topic=log");
  EXPECT_TRUE(has(not_understood(), "producers differ"));
}

TEST_F(ConfigValues, ThatTheJavaClientRefusesAreRefused) {
  for (const std::string property :
       {"consumer.properties.partition.assignment.strategy=cooperative-sticky",
        "consumer.properties.partition.assignment.strategy=CooperativeStickyAssignor",
        ("properties.partition.assignment.strategy="
         "org.apache.kafka.clients.consumer.RangeAssignor,range"),
        "consumer.properties.partition.assignment.strategy=org.apache.kafka.clients.RangeAssignor",
        "consumer.properties.isolation.level=READ_COMMITTED",
        "consumer.properties.enable.auto.commit=no", "producer.acks=ALL",
        "producer.properties.delivery.timeout.ms=2m"}) {
    EXPECT_TRUE(has(refusal("a.properties", "spring.kafka." + property), "client would not start"))
        << property;
  }
  read("a.properties", "partition.assignment.strategy=cooperative-sticky");
  EXPECT_EQ(json["dialect"], "librdkafka");
}

TEST_F(ConfigValues, ThatAreRandomGiveNoStableInstanceId) {
  const std::string key = "spring.kafka.consumer.properties.group.instance.id=";
  for (const char* id :
       {"${random.uuid}", "${HOSTNAME}-${random.int[1,9]}", "${ID:${random.value}}",
        "${app.id}\napp.id=pay-${random.long}", "#{T(java.util.UUID).randomUUID()}"}) {
    read_spring(key + id);
    EXPECT_EQ(at("group.instance.id"), "none from a.properties:2") << id;
    EXPECT_TRUE(has(output.err, "new at each start")) << id;
  }
  for (const char* id : {"${HOSTNAME}", "${ID:one}"}) {
    read_spring(key + id);
    EXPECT_EQ(at("group.instance.id"), "set from a.properties:2");
    EXPECT_EQ(output.err + not_understood(), "");
  }
  EXPECT_TRUE(has(refusal("a.properties", "spring.kafka.listener.concurrency=${random.int(1,5)}"),
                  "drawn at random"));
  for (const std::string group :
       {"${app.id}\napp.id=${a}${random.uuid}", "pay-${HOSTNAME}", "${MY_POD_NAME:pay}"})
    EXPECT_TRUE(has(refusal("a.properties", "spring.kafka.consumer.group-id=" + group),
                    "a group of its own"));
}

TEST_F(ConfigValues, ThatCouldChangeAVerdictAndAreNotModelledAreNotUnderstood) {
  for (const std::string property :
       {"spring.datasource.url=jdbc:mysql://hunter2/b?password=${DB_PASSWORD}",
        "spring.datasource.driver-class-name=oracle.jdbc.OracleDriver",
        "spring.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE",
        "spring.datasource.hikari.connection-init-sql=SET lock_timeout = 100",
        "spring.transaction.default-timeout=5s", "spring.redis.timeout=2s",
        "spring.kafka.producer.acks=0", "spring.kafka.consumer.auto-offset-reset=by_duration:PT1H",
        "spring.kafka.consumer.properties.group.instance.id=hunter2",
        "spring.kafka.consumer.properties.interceptor.classes=shop.Filter",
        "spring.kafka.consumer.properties.partition.assignment.strategy=shop.ByRegion",
        "app.kafka.max-poll-interval-ms=1000", "kafka.producer.acks=1"}) {
    const std::string key = property.substr(0, property.find('='));
    read_spring(property);
    EXPECT_TRUE(has(not_understood(), "a.properties:2: " + key + ": "));
    EXPECT_FALSE(has(output.out + output.err, "hunter2"));
    read_spring(property, {"--ignore", key});
    EXPECT_EQ(not_understood(), "");
  }
}

TEST_F(ConfigValues, OfAnOrdinaryProductionFileAreAllUnderstood) {
  read("a.yml", R"(spring:
  datasource:
    url: jdbc:postgresql://db/pay?socketTimeout=20&password=${DB_PASSWORD}
    hikari: {maximum-pool-size: 20, transaction-isolation: TRANSACTION_READ_COMMITTED}
  kafka:
    bootstrap-servers: ${KAFKA}
    ssl: {trust-store-location: /a, trust-store-password: "${STORE_PASSWORD}"}
    properties: {security.protocol: SASL_SSL, schema.registry.url: "http://r"}
    template.observation-enabled: true
    admin.fail-fast: true
    producer: {acks: all, batch-size: 32KB, properties: {enable.idempotence: true, linger.ms: 5}}
    consumer:
      group-id: payments
      isolation-level: READ_COMMITTED
      fetch-max-wait: 0
      properties.interceptor.classes: io.confluent.monitoring.clients.interceptor.MonitoringConsumerInterceptor
app.kafka: {topic: payments, max-poll-records: 500, fallbacks: 2}
)");
  EXPECT_EQ(output.err + not_understood(), "");
  EXPECT_EQ(at("database.timeout"), "20000 from a.yml:3");
}

TEST_F(ConfigValues, ThatAreSpeltOutAtTheirDefaultsGetNoWarning) {
  for (const std::string property :
       {"consumer.fetch-min-size=1B", "consumer.auto-commit-interval=5s",
        "consumer.session-timeout-ms=45000", "consumer.properties.fetch.max.bytes=52428800",
        "listener.immediate-stop=false", "listener.idle-between-polls=0s", "listener.ack-time=5000",
        "producer.enable-idempotence=true"}) {
    read_spring("spring.kafka." + property);
    EXPECT_EQ(output.err + not_understood(), "") << property;
  }
  read("a.properties", channel + "mp.messaging.incoming.orders.batch=false");
  EXPECT_EQ(not_understood(), "");
}

TEST_F(ConfigValues, ThatTheFrameworkIgnoresGetAWarning) {
  const std::string stream = "spring.cloud.stream.bindings.pay-in-0.group=g\nspring.cloud.stream.";
  const std::string boot = "spring.kafka.consumer.group-id=g\nspring.kafka.";
  for (const std::string& text :
       {boot + "producer.enable-idempotence=false",
        boot + "producer.properties.enable-idempotence=false", boot + "producer.ack=1",
        boot + "retry.topic.max-attempts=5", boot + "retry.enabled=true", boot + "template.topic=a",
        boot + "admin.failfirst=true", boot + "consumer.properties.ack-mode=record",
        stream + "kafka.binder.auto-offset-reset=none", stream + "bindings.pay-in-0.max-attempts=5",
        stream + "kafka.bindings.pay-in-0.enable-dlq=true",
        channel + "mp.messaging.incoming.orders.failure-stratgy=ignore"}) {
    read("a.properties", text);
    EXPECT_TRUE(has(output.err, "a.properties:2: ")) << text;
    EXPECT_TRUE(has(output.err, "ignores")) << text;
    EXPECT_EQ(not_understood(), "") << text;
  }
}

TEST_F(ConfigValues, OfAnyIniSectionShowTheClient) {
  for (const std::string first :
       {"[cluster]\nbootstrap.servers = broker:9092\nsasl.username = billing\n",
        "[auth]\nssl.ca.location = /a\n\n", "[producer]\nqueue.buffering.max.ms = 5\n\n"}) {
    read("a.ini", first +
                      "[consumer]\ngroup.id = billing\nenable.auto.commit = "
                      "False\nvalue.deserializer = OrderDeserializer\n");
    EXPECT_EQ(json["dialect"], "librdkafka");
    EXPECT_EQ(at("enable.auto.commit"), "false from a.ini:6");
    EXPECT_EQ(not_understood(), "");
  }
}

TEST_F(ConfigValues, OfADeserializerGetTheRemedyOfWhoeverOwnsThePollLoop) {
  const std::string text =
      channel + "mp.messaging.incoming.orders.value.deserializer=shop.OrderDeserializer\n";
  read("a.properties", text);
  EXPECT_TRUE(has(json["hazards"].dump(), "DeserializationFailureHandler"));
  EXPECT_FALSE(has(json["hazards"].dump(), "seek past"));
  for (const char* remedy :
       {"fail-on-deserialization-failure=false", "value-deserialization-failure-handler=skip"}) {
    read("a.properties", text + "mp.messaging.incoming.orders." + remedy);
    EXPECT_EQ(at("deserializer_throws"), "false from a.properties:3");
    EXPECT_EQ(not_understood(), "");
  }
  read("a.properties", "kafka.consumers.default.value.deserializer=shop.OrderDeserializer");
  EXPECT_FALSE(json["settings"].contains("deserializer_throws"));
}

TEST_F(ConfigValues, OfBootsRetryTopicsNumberThem) {
  const std::string scenario =
      write("a.json", R"({"workload": {"orders": [{"id": "1", "malformed": true}]}})");
  const auto trace_with = [&](const std::string& backoff) {
    const Output run = idemsim(
        {"run", scenario, "--trace", "--format", "json", "--config",
         write("a.yml", "spring.kafka.retry.topic: {enabled: true, attempts: 4, backoff: {" +
                            backoff + "}}")});
    EXPECT_EQ(run.err, "");
    return run.out;
  };
  for (const char* backoff :
       {"delay: 1s, multiplier: 2", "delay: 1s, multiplier: 2, max-delay: 0"}) {
    const std::string trace = trace_with(backoff);
    for (const char* topic : {"-retry-0", "-retry-1", "-retry-2"}) EXPECT_TRUE(has(trace, topic));
    EXPECT_FALSE(has(trace, "-retry-1000"));
  }
  EXPECT_FALSE(has(trace_with("delay: 1s, multiplier: 2, max-delay: 2s"), "-retry-2"));
  EXPECT_FALSE(has(trace_with("delay: 1s, multiplier: 0.0, max-delay: 0"), "-retry-"));
}

}  // namespace
}  // namespace idemsim::test::config_values_test

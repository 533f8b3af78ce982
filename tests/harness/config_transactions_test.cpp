// Tests how a transaction-id-prefix is read.
#include "tests/support/config_files.hpp"

namespace idemsim::test::config_transactions_test {
namespace {

class TransactionIdPrefix : public ConfigFiles {
 protected:
  bool is_shared(const std::string& prefix) {
    return values_of("a.properties",
                     "spring.kafka.consumer.group-id=billing\nspring.application.name=pay\n"
                     "app.instance-id=one\napp.node=${random.uuid}\n"
                     "spring.kafka.producer.transaction-id-prefix=" +
                         prefix)
        .at("producer.shared_transactional_id");
  }
};

TEST_F(TransactionIdPrefix, IsSharedIfNothingInItDiffersBetweenInstances) {
  for (const char* prefix :
       {"tx-", "${spring.application.name}-tx-", "${TX_PREFIX:tx-}", "${TX_PREFIX}",
        "tx-${app.instance-id}-", "tx-#{T(java.util.UUID).randomUUID()}"}) {
    EXPECT_TRUE(is_shared(prefix)) << prefix;
    EXPECT_TRUE(has(json["hazards"].dump(), "fence each other")) << prefix;
  }
}

TEST_F(TransactionIdPrefix, IsNotSharedIfItNamesTheInstance) {
  for (const char* prefix :
       {"tx-${random.uuid}-", "tx-${HOSTNAME}-", "tx-${MY_POD_NAME:local}-", "tx-${app.node}-",
        "${TX_PREFIX:tx-${random.value}}", "${spring.application.name}-${CF_INSTANCE_INDEX}-"}) {
    EXPECT_FALSE(is_shared(prefix)) << prefix;
    EXPECT_FALSE(has(json["hazards"].dump(), "fence each other")) << prefix;
  }
}

TEST_F(TransactionIdPrefix, OfABinderRunsItsBindingsInTransactions) {
  const auto values = values_of("a.yml", R"(spring.cloud.stream:
  bindings.pay-in-0: {group: billing, consumer.max-attempts: 1}
  kafka.binder.transaction:
    transaction-id-prefix: tx-
    producer.configuration.transaction.timeout.ms: 5000
)");
  EXPECT_EQ(values["producer.shared_transactional_id"], true);
  EXPECT_EQ(values["producer.transaction.timeout.ms"], 5000);
  EXPECT_EQ(values["max_attempts"], 1);
  EXPECT_EQ(output.err, "");
}

TEST_F(TransactionIdPrefix, IsRefusedRatherThanDroppedIfItCannotBeSimulated) {
  for (const std::string obstacle : {"consumer.enable-auto-commit=true", "listener.async-acks=true",
                                     "retry.topic.enabled=true"}) {
    const std::string file =
        "spring.kafka.consumer.group-id=billing\n"
        "spring.kafka.producer.transaction-id-prefix=tx-\nspring.kafka." +
        obstacle;
    EXPECT_TRUE(has(refusal("a.properties", file), "--set producer.transactional.id=none"));
    EXPECT_NO_THROW(read("a.properties", file, {"--set", "producer.transactional.id=none"}));
  }
}

TEST_F(TransactionIdPrefix, ThatIsLiteralLosesOrdersWithNoFault) {
  const std::string scenario = write("a.json", R"({
    "strategy": "gateway-key", "topic": {"partitions": 2}, "group": {"members": ["A", "B"]},
    "client": {"max_attempts": "unlimited", "backoff": "200ms"},
    "workload": {"orders": [{"id": "1", "partition": 0}, {"id": "2", "partition": 1, "at": "2s"},
                            {"id": "3", "partition": 0, "at": "4s"},
                            {"id": "4", "partition": 0, "at": "4s"}]}})");
  const auto run_with = [&](const std::string& prefix) {
    return idemsim({"run", scenario, "--config",
                    write("a.yml",
                          "spring.kafka:\n  consumer.group-id: billing\n"
                          "  producer.transaction-id-prefix: " +
                              prefix)});
  };
  EXPECT_TRUE(has(run_with("tx-").out, "order 4 was lost"));
  EXPECT_EQ(run_with("tx-${random.uuid}-").code, 0);
}

}  // namespace
}  // namespace idemsim::test::config_transactions_test

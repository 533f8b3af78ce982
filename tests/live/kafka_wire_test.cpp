// What the proxy makes of Kafka requests that the reference consumers seldom send. Most messages
// here are the versions without tagged fields; the tests on real servers cover the newest ones.
#include <gmock/gmock.h>

#include "live/wire/kafka_messages.hpp"
#include "tests/live/record_batches.hpp"
#include "tests/live/wire_fixture.hpp"

namespace idemsim::test::kafka_wire_test {
namespace {

using live::Api;
using live::bytes_of;

std::string int16(int number) { return bytes_of(static_cast<std::int16_t>(number)); }
std::string int32(std::size_t number) { return bytes_of(static_cast<std::int32_t>(number)); }
std::string text(const std::string& words) { return int16(static_cast<int>(words.size())) + words; }
std::string sized(const std::string& bytes) { return int32(bytes.size()) + bytes; }

std::string request(Api api, int version, const std::string& body) {
  return sized(int16(static_cast<int>(api)) + int16(version) + int32(7) + text("same-client") +
               body);
}
std::string response(const std::string& body) { return sized(int32(7) + body); }
// One topic with partition 0, whose fields are `rest`.
std::string topics(const std::string& name, const std::string& rest) {
  return int32(1) + text(name) + int32(1) + int32(0) + rest;
}

class KafkaWire : public WireTest {
 protected:
  explicit KafkaWire(kafka::Settings settings = {}) : WireTest(std::move(settings)) {}

  void join(const std::string& member, const std::string& assignment) {
    const std::string group = text(scenario.kafka.group);
    const std::string subscription = int16(0) + int32(2) + text("audit") + text("refunds");
    live::Exchange joining =
        send(*protocol, request(Api::join, 0,
                                group + int32(9000) + text("") + text("consumer") + int32(1) +
                                    text("range") + sized(subscription)));
    answer(*protocol, joining,
           response(int16(0) + int32(1) + text("range") + text("x") + text(member)));
    live::Exchange syncing =
        send(*protocol, request(Api::sync, 0, group + int32(1) + text(member)));
    answer(*protocol, syncing, response(int16(0) + sized(int16(0) + assignment)));
  }
  live::Exchange produce(const std::string& topic, const std::string& value) {
    return send(*protocol,
                request(Api::produce, 3,
                        text("") + int16(1) + int32(0) + topics(topic, sized(batch_of({value})))));
  }

  std::unique_ptr<live::Protocol> protocol = live::kafka_protocol(observer, caller);
};

TEST_F(KafkaWire, SeesAStableGroupWhenOneProcessHasListenersOnSeveralTopics) {
  join("first", topics("refunds", ""));
  EXPECT_FALSE(observer.group.is_stable({caller}));
  join("second", int32(2) + text("audit") + int32(0) + text(scenario.kafka.topic) + int32(3) +
                     int32(0) + int32(1) + int32(2));
  EXPECT_TRUE(observer.group.is_stable({caller}));
  EXPECT_EQ(observer.group.members_on(caller).size(), 2U);
  EXPECT_EQ(observer.group.timeouts.session, std::chrono::seconds(9));
}

TEST_F(KafkaWire, SeesAStableGroupAfterAMemberHasChangedItsIdOrHadALateCommitRefused) {
  live::GroupObserver& group = observer.group;
  const live::GroupObserver::Assignment all{
      {scenario.kafka.topic, {Partition{0}, Partition{1}, Partition{2}}}};
  const live::GroupObserver::Member earlier{caller, scenario.kafka.group, "earlier"};
  const live::GroupObserver::Member later{caller, scenario.kafka.group, "later"};
  const live::GroupObserver::Member other{host_of(harness::ConsumerId{1}), scenario.kafka.group,
                                          "other"};
  group.on_joined(earlier, 1);
  group.on_assignment(earlier, all);
  group.on_joined(later, 2);
  group.on_assignment(later, all);
  EXPECT_TRUE(group.is_stable({caller}));

  group.on_joined(other, 2);
  group.forget(other);
  group.on_assignment(other, {{"audit", {Partition{0}}}});
  EXPECT_TRUE(group.is_stable({caller, other.host}));
}

// ConsumerGroupHeartbeat has only versions with tagged fields, where a length is one more than it
// is, and 0 stands for null.
TEST_F(KafkaWire, CountsAHeartbeatThatListsAnEmptyAssignment) {
  const auto compact = [](const std::string& words) {
    return static_cast<char>(words.size() + 1) + words;
  };
  const std::string none(1, '\0');
  const std::string member = compact(scenario.kafka.group) + compact("idle") + int32(1);
  const std::string unchanged = none + none + int32(9000) + none + none;
  send(*protocol,
       request(Api::consumer_heartbeat, 0, none + member + unchanged + compact("") + none));
  EXPECT_EQ(observer.group.heartbeats[caller], 1U);
}

TEST_F(KafkaWire, NamesTheTopicsOfASubscriptionThatGetsNoPartition) {
  std::vector<std::string> named;
  observer.on_topic_needed = [&named](const std::string& topic) { named.push_back(topic); };
  join("first", int32(0));
  EXPECT_EQ(named, (std::vector<std::string>{"audit", "refunds"}));
}

TEST_F(KafkaWire, SeesFromAFetchWhetherTheConsumerHasReadPastARecord) {
  observer.topic.add({Partition{0}, Offset{5}}, PaymentId{0});
  const auto fetch_from = [this](std::int64_t offset) {
    const std::string limits(17, '\0');
    send(*protocol, request(Api::fetch, 4,
                            limits + topics(scenario.kafka.topic, bytes_of(offset) + int32(0))));
    return observer.topic.was_read_past(PaymentId{0});
  };
  EXPECT_FALSE(fetch_from(5));
  EXPECT_TRUE(fetch_from(6));
  EXPECT_FALSE(fetch_from(5));
}

TEST_F(KafkaWire, TakesOnlyARecordForTheDeadLetterTopicForADeadLetter) {
  EXPECT_EQ(calls_in(produce("payment-events-dlt", "{\"id\":\"102\"}")), "dead-letter 102");
  EXPECT_EQ(calls_in(produce("receipts", "{\"id\":\"102\"}")), "publish 102");
  EXPECT_EQ(calls_in(produce("receipts", "no id")), "publish 103");
}

TEST_F(KafkaWire, CanFailAProduce) {
  live::Exchange exchange = produce("receipts", "102");
  exchange.error = static_cast<std::uint8_t>(kafka::ErrorCode::not_enough_replicas);
  const live::PartitionErrors errors = live::read_partition_errors(
      live::KafkaRequest(exchange.request), protocol->error_reply(exchange, ""));
  EXPECT_EQ(errors, (live::PartitionErrors{{{"receipts", Partition{0}}, 19}}));
}

TEST_F(KafkaWire, CommitsTheOffsetsOfATransactionOnlyWhenItCommits) {
  const std::string producer(10, '\0');
  for (const bool commits : {false, true}) {
    live::Exchange sent = send(
        *protocol, request(Api::transaction_offset_commit, 0,
                           text("tx") + text(scenario.kafka.group) + producer +
                               topics(scenario.kafka.topic, bytes_of(std::int64_t{2}) + text(""))));
    EXPECT_EQ(calls_in(sent), "offset-commit 102 103");
    answer(*protocol, sent, response(int32(0) + topics(scenario.kafka.topic, int16(0))));
    EXPECT_TRUE(observer.topic.is_uncommitted(short_order));

    live::Exchange ended =
        send(*protocol,
             request(Api::end_transaction, 0, text("tx") + producer + static_cast<char>(commits)));
    answer(*protocol, ended, response(int32(0) + int16(0)));
    EXPECT_EQ(observer.topic.is_uncommitted(short_order), !commits);
  }
  EXPECT_TRUE(observer.topic.is_uncommitted(long_order));
}

TEST_F(KafkaWire, TakesAnOrderForUnfinishedWhileItWaitsInATopicThatTheServiceReads) {
  start_the_service();
  const auto commit = [this](const std::string& group, const std::string& topic, std::int64_t to) {
    live::Exchange exchange = send(*protocol, request(Api::offset_commit, 5,
                                                      text(group) + int32(1) + text("member") +
                                                          topics(topic, bytes_of(to) + text(""))));
    answer(*protocol, exchange, response(int32(0) + topics(topic, int16(0))));
    return calls_in(exchange);
  };
  commit(scenario.kafka.group, scenario.kafka.topic, 3);
  live::Exchange sent = produce("later", "730000007");
  answer(*protocol, sent,
         response(topics("later", int16(0) + bytes_of(std::int64_t{5}) + std::string(8, '\0'))));
  EXPECT_FALSE(observer.is_uncommitted(long_order)) << "nobody reads the topic yet";

  observer.group.on_assignment({idle, "retries", "member"}, {{"later", {Partition{0}}}});
  observer.on_assignments_changed(idle);
  EXPECT_TRUE(observer.is_uncommitted(long_order));
  EXPECT_EQ(commit("retries", "later", 5), "offset-commit");
  EXPECT_EQ(commit("retries", "later", 6), "offset-commit 730000007");
  EXPECT_FALSE(observer.is_uncommitted(long_order));
}

TEST_F(KafkaWire, StrikesTheCommitOfATransactionThatHasOnlyRecords) {
  start_the_service();
  send(*protocol, request(Api::produce, 3,
                          text("tx") + int16(-1) + int32(0) +
                              topics("receipts", sized(batch_of({"730000007"})))));
  EXPECT_EQ(calls_in(send(*protocol, request(Api::end_transaction, 0,
                                             text("tx") + std::string(10, '\0') + '\1'))),
            "txn-commit 730000007");
  EXPECT_TRUE(logged("EndTxn").needs_a_fault);
}

class KafkaWireInTransactions : public KafkaWire {
 protected:
  KafkaWireInTransactions() : KafkaWire({.producer = {.transactional = true}}) {}
};

TEST_F(KafkaWireInTransactions, NamesEachCallOfATransaction) {
  const std::string producer(10, '\0');
  const auto init = [this](const std::string& id) {
    return calls_in(send(*protocol, request(Api::init_producer_id, 0, text(id) + int32(0))));
  };
  EXPECT_EQ(init(""), "");
  EXPECT_EQ(init("tx"), "txn-init");

  live::Exchange sent = send(
      *protocol, request(Api::transaction_offset_commit, 0,
                         text("tx") + text(scenario.kafka.group) + producer +
                             topics(scenario.kafka.topic, bytes_of(std::int64_t{2}) + text(""))));
  EXPECT_EQ(calls_in(sent), "txn-offset-commit 103");
  answer(*protocol, sent, response(int32(0) + topics(scenario.kafka.topic, int16(0))));
  EXPECT_EQ(
      calls_in(send(*protocol, request(Api::end_transaction, 0, text("tx") + producer + '\0'))),
      "txn-abort 103");

  // A commit that is sent again is still about the same order.
  for (int tries = 0; tries < 2; ++tries) {
    live::Exchange ended =
        send(*protocol, request(Api::end_transaction, 0, text("tx") + producer + '\1'));
    EXPECT_EQ(calls_in(ended), "txn-commit 103");
    answer(*protocol, ended, response(int32(0) + int16(0)));
    EXPECT_FALSE(observer.is_uncommitted(other_order));
  }
}

class KafkaWireWithRetryTopics : public KafkaWire {
 protected:
  KafkaWireWithRetryTopics() : KafkaWire({.client = {.retry = kafka::Retry::topics}}) {}

  std::string commit(const std::string& suffix, std::int64_t offset) {
    const std::string topic = scenario.kafka.topic + suffix;
    live::Exchange exchange =
        send(*protocol, request(Api::offset_commit, 5,
                                text(scenario.kafka.group + suffix) + int32(1) + text("member") +
                                    topics(topic, bytes_of(offset) + text(""))));
    answer(*protocol, exchange, response(int32(0) + topics(topic, int16(0))));
    return calls_in(exchange);
  }
};

TEST_F(KafkaWireWithRetryTopics, TakesAnOrderForUncommittedUntilItsRetryIs) {
  observer.topic_named("payment-events-retry")->add({Partition{0}, Offset{0}}, other_order);
  EXPECT_EQ(commit("", 2), "offset-commit 102 103");
  EXPECT_TRUE(observer.is_uncommitted(other_order));
  EXPECT_EQ(commit("-retry", 1), "offset-commit 103");
  EXPECT_FALSE(observer.is_uncommitted(other_order));
}

}  // namespace
}  // namespace idemsim::test::kafka_wire_test

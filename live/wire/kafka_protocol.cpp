// What a consumer's Kafka traffic means for the orders: fetches, commits and the records it sends.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/spec/names.hpp"
#include "live/wire/kafka_group_traffic.hpp"
#include "live/wire/kafka_messages.hpp"
#include "live/wire/protocol.hpp"

namespace idemsim::live {
namespace {

// Kafka's numeric error codes, indexed by kafka::ErrorCode.
constexpr std::array<std::int16_t, 12> error_codes{0, 13, 7, 14, 15, 16, 6, 19, 10, 22, 25, 27};

std::string name_of_code(std::int16_t code) {
  if (code == 47) return "INVALID_PRODUCER_EPOCH";
  if (code == 90) return "PRODUCER_FENCED";
  const auto known = std::ranges::find(error_codes, code);
  if (known == error_codes.end()) return fmt::format("error {}", code);
  return std::string(harness::name_of(static_cast<kafka::ErrorCode>(known - error_codes.begin())));
}

// ILLEGAL_GENERATION and STALE_MEMBER_EPOCH.
bool is_outdated(std::int16_t code) { return code == 22 || code == 113; }

bool is_about_a_transaction(Api api) {
  return api == Api::init_producer_id || api == Api::transaction_offset_commit ||
         api == Api::end_transaction;
}

// Each request about a transaction begins with it. It is empty for a producer that is only
// idempotent.
std::string transactional_id_of(KafkaRequest request) { return std::string(request.body.string()); }

struct OffsetsOfTopic {
  TopicObserver* topic = nullptr;
  kafka::Positions positions;
};

struct TransactionEnd {
  std::string transactional_id;
  bool commits = false;
};

TransactionEnd read_transaction_end(KafkaRequest request) {
  TransactionEnd end{std::string(request.body.string())};
  request.body.take(10);  // The producer's id and epoch.
  end.commits = request.body.number<std::int8_t>() != 0;
  return end;
}

Clues clues_in_batches(const std::vector<std::string>& of_partitions) {
  Clues clues;
  for (const std::string& batches : of_partitions) {
    for (RecordInBatch& record : records_in_batches(batches))
      std::ranges::move(record.fields, std::back_inserter(clues.numbers));
  }
  return clues;
}

class KafkaProtocol final : public Protocol {
 public:
  using Protocol::Protocol;

  std::size_t request_size(std::string_view bytes) override {
    const std::size_t size =
        bytes.size() < 4 ? 4 : std::size_t{4} + Reader(bytes).number<std::uint32_t>();
    return size <= bytes.size() ? size : 0;
  }
  std::size_t reply_size(std::string_view bytes, const Exchange* /*awaited*/) override {
    return request_size(bytes);
  }

  void parse_request(Exchange& exchange) override {
    const KafkaRequest request(exchange.request);
    const Api api = request.header.api;
    if (api == Api::sasl_handshake) {
      throw InputError(
          "the service logs in to Kafka with SASL, which idemsim does not play yet. Set its "
          "security.protocol to PLAINTEXT");
    }
    if (api == Api::produce) return parse_produce(exchange, request);
    if (api == Api::fetch) parse_fetch(exchange, request);
    if (api == Api::offset_fetch) {
      exchange.calls.push_back({Operation::offset_fetch});
      observer.topic.on_offset_fetch(host, observer.world.now());
    }
    if (is_about_membership(api)) {
      if (const auto operation = observe_group_request(observer, host, request))
        exchange.calls.push_back({*operation});
    }
    if (is_about_a_transaction(api) && observer.world.scenario.kafka.producer.transactional)
      return parse_transaction_call(exchange, request);
    if (const auto offsets = offsets_in(request)) {
      Call& commit = exchange.calls.emplace_back(Call{Operation::offset_commit});
      commit.place = static_cast<std::uint64_t>(api);
      for (const kafka::Position& position : offsets->positions)
        std::ranges::copy(offsets->topic->orders_committed_by(position),
                          std::back_inserter(commit.orders));
    }
  }

  std::string substitute_request(const Exchange& exchange) override {
    return harmless_request(KafkaRequest(exchange.request).header.correlation);
  }
  std::string error_reply(const Exchange& exchange, std::string_view /*reply*/) override {
    return error_response(KafkaRequest(exchange.request), error_codes.at(*exchange.error));
  }

  void on_reply_from_server(Exchange& exchange, std::string_view reply) override {
    const KafkaRequest request(exchange.request);
    const Api api = request.header.api;
    if (api == Api::metadata) {
      for (auto& [id, name] : read_topic_names(request, reply)) {
        observer.topic_names[id] = name;
        observer.group.on_topic_named(id, name);
      }
    } else if (api == Api::fetch) {
      for (const auto& [position, order] : orders_fetched(request, reply))
        exchange.calls.front().orders.push_back(order);
    } else if (const auto offsets = offsets_in(request);
               offsets && commit_error(request, reply) == 0) {
      if (api == Api::transaction_offset_commit) {
        std::ranges::copy(
            offsets->positions,
            std::back_inserter(observer.offsets_in_transaction[transactional_id_of(request)]));
        return;
      }
      for (const kafka::Position& position : offsets->positions)
        observer.on_commit(host, *offsets->topic, position);
    }
    if (api == Api::offset_commit && is_outdated(commit_error(request, reply)) &&
        observer.group.is_ours(read_commit(request).group))
      observer.last_outdated_commit = observer.world.now();
    const bool ends_a_transaction = api == Api::end_transaction || api == Api::init_producer_id;
    if (ends_a_transaction && commit_error(request, reply) == 0)
      observer.offsets_in_transaction.erase(transactional_id_of(request));
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    const KafkaRequest request(exchange.request);
    const Api api = request.header.api;
    if (is_about_membership(api)) return observe_group_response(observer, host, request, reply);
    if (api == Api::produce) return report_produce(exchange, request, reply);
    if (api == Api::fetch) {
      observer.topic.on_fetch_answered(host, observer.world.now());
      for (const auto& [position, order] : orders_fetched(request, reply))
        observer.on_fetch_response(host, position, order);
    }
    if (exchange.calls.empty()) return;
    if (!exchange.has(Operation::offset_commit)) {
      if (is_about_a_transaction(api)) report_transaction_call(exchange, request, reply);
      return;
    }
    const OffsetsOfTopic offsets = offsets_in(request).value_or(OffsetsOfTopic{&observer.topic});
    offsets.topic->forget_unanswered_commits(host);
    using kafka::CommitError;
    const std::int16_t code = commit_error(request, reply);
    if (code == 0) return;
    CommitError error = code < 22 ? CommitError::retriable : CommitError::commit_failed;
    if (code == 27) error = CommitError::rebalance_in_progress;
    observer.world.trace.emit(event::CommitFailed{host, error, offsets.positions});
    // The classic Java client answers this error by joining again under a new id.
    const bool is_classic =
        observer.world.scenario.kafka.consumer.protocol == kafka::GroupProtocol::classic;
    if (api == Api::offset_commit && code >= 22 && code != 27 && code != 113 && is_classic)
      observer.group.forget({host, offsets.topic->listener.group, read_commit(request).member_id});
  }

 private:
  TopicObserver* followed(std::string_view name_or_id) const {
    return observer.topic_named(topic_name(observer, name_or_id));
  }

  // The offsets that the request commits for a group and topic of the scenario, if it commits any.
  // In a transaction they are first sent, and then take effect when the transaction commits. Spring
  // has no transactions on retry topics.
  std::optional<OffsetsOfTopic> offsets_in(const KafkaRequest& request) const {
    const Api api = request.header.api;
    if (api == Api::end_transaction) {
      const TransactionEnd end = read_transaction_end(request);
      const auto sent = observer.offsets_in_transaction.find(end.transactional_id);
      if (end.commits && sent != observer.offsets_in_transaction.end())
        return OffsetsOfTopic{&observer.topic, sent->second};
    } else if (api == Api::offset_commit || api == Api::transaction_offset_commit) {
      const CommitRequest commit = read_commit(request);
      for (const auto& [name, positions] : commit.topics) {
        TopicObserver* topic = followed(name);
        if (topic != nullptr && topic->listener.group == commit.group &&
            (api == Api::offset_commit || topic == &observer.topic))
          return OffsetsOfTopic{topic, positions};
      }
    }
    return std::nullopt;
  }

  // The coordinator accepts or refuses all the partitions of one topic together.
  std::int16_t commit_error(const KafkaRequest& request, std::string_view reply) const {
    if (request.header.api == Api::end_transaction || request.header.api == Api::init_producer_id)
      return request.body_of(reply).number<std::int16_t>();
    for (const auto& [partition, code] : read_partition_errors(request, reply)) {
      if (code != 0 && followed(partition.first) != nullptr) return code;
    }
    return 0;
  }

  // The last record before each offset belongs to the transaction, even if an earlier one has
  // committed it. For a record listener, any others before it were skipped.
  std::vector<PaymentId> orders_in_a_transaction(const kafka::Positions& offsets) const {
    const TopicObserver& topic = observer.topic;
    const bool is_batch = topic.listener.client.listener == kafka::ListenerKind::batch;
    std::vector<PaymentId> orders;
    for (const auto& [partition, end] : offsets) {
      if (!topic.has(partition) || end <= Offset{0}) continue;
      const Offset last{static_cast<std::int64_t>(end) - 1};
      const Offset first = is_batch ? std::min(last, topic.committed_or_zero(partition)) : last;
      for (const auto& [offset, order] : topic.between(partition, first, end))
        orders.push_back(order);
    }
    return orders;
  }

  void parse_transaction_call(Exchange& exchange, const KafkaRequest& request) {
    const Api api = request.header.api;
    const std::string id = transactional_id_of(request);
    if (id.empty()) return;
    std::vector<PaymentId>& orders = observer.orders_in_transaction[id];
    Call call{.operation = Operation::txn_init};
    if (api == Api::transaction_offset_commit) {
      const auto offsets = offsets_in(request);
      if (!offsets) return;
      orders = orders_in_a_transaction(offsets->positions);
      call = {Operation::txn_offset_commit, orders, "sendOffsetsToTransaction()"};
    } else if (api == Api::end_transaction && read_transaction_end(request).commits) {
      call = {Operation::txn_commit, orders, "commitTransaction()"};
    } else if (api == Api::end_transaction) {
      call = {Operation::txn_abort, {}, "abortTransaction()"};
      if (const auto order = observer.last_order_of(host)) call.orders = {*order};
    }
    if (call.orders.empty()) call.text.clear();
    call.place = sim::key_of(call.operation, api);
    exchange.calls.push_back(std::move(call));
  }

  void report_transaction_call(const Exchange& exchange, const KafkaRequest& request,
                               std::string_view reply) const {
    if (exchange.has(Operation::txn_commit)) observer.topic.forget_unanswered_commits(host);
    const std::int16_t code = commit_error(request, reply);
    report(exchange.calls.front(), code != 0, code == 0 ? "ok" : name_of_code(code));
  }

  std::vector<std::pair<kafka::Position, PaymentId>> orders_fetched(const KafkaRequest& request,
                                                                    std::string_view reply) const {
    std::vector<std::pair<kafka::Position, PaymentId>> orders;
    for (const auto& [name, partition, first, end] : read_fetched_batches(request, reply)) {
      const TopicObserver* topic = followed(name);
      if (topic == nullptr) continue;
      auto records = topic->between(partition, first, end);
      // A consumer can fetch from a retry topic before idemsim's own reader has.
      const auto sent = observer.last_sender.find(topic->listener.topic);
      if (records.empty() && topic != &observer.topic && sent != observer.last_sender.end()) {
        if (const auto order = sent->second.second) records.emplace_back(first, *order);
      }
      for (const auto& [offset, order] : records)
        orders.emplace_back(kafka::Position{partition, offset}, order);
    }
    return orders;
  }

  void parse_fetch(Exchange& exchange, const KafkaRequest& request) {
    exchange.calls.push_back({Operation::fetch});
    observer.topic.on_fetch_sent(host);
    for (const auto& [name, positions] : read_fetch_offsets(request)) {
      TopicObserver* topic = followed(name);
      if (topic == nullptr) continue;
      for (const kafka::Position& position : positions) topic->on_fetch_request(position);
    }
  }

  void parse_produce(Exchange& exchange, const KafkaRequest& request) {
    const ProduceRequest produce = read_produce(request);
    exchange.has_reply = produce.wants_a_reply;
    for (std::size_t part = 0; part < produce.topics.size(); ++part) {
      const std::string topic = topic_name(observer, produce.topics[part].topic);
      const bool is_a_dead_letter =
          topic == observer.service.dead_letters_for(observer.world.scenario);
      const std::string text = "sends a record to the topic " + excerpt_of(topic, 249);
      std::optional<Call> call =
          observer.call_for(host, is_a_dead_letter ? Operation::dead_letter : Operation::publish,
                            clues_in_batches(produce.batches[part]), text, text);
      observer.last_sender[topic] = {host,
                                     call ? call->orders.front() : observer.last_order_of(host)};
      if (!call) continue;
      call->part = part;
      exchange.calls.push_back(std::move(*call));
    }
  }

  void report_produce(const Exchange& exchange, const KafkaRequest& request,
                      std::string_view reply) const {
    const ProduceRequest produce = read_produce(request);
    const PartitionErrors errors = read_partition_errors(request, reply);
    for (const Call& call : exchange.calls) {
      std::int16_t error = 0;
      for (const auto& [partition, code] : errors) {
        if (code != 0 && partition.first == produce.topics[call.part].topic) error = code;
      }
      report(call, error != 0, error == 0 ? "ok" : name_of_code(error));
    }
  }
};

}  // namespace

std::unique_ptr<Protocol> kafka_protocol(TrafficObserver& observer, sim::HostId host) {
  return std::make_unique<KafkaProtocol>(observer, host);
}

}  // namespace idemsim::live

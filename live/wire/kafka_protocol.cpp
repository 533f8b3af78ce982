// What a consumer's Kafka traffic means for the orders: fetches, commits and the records it sends.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/spec/names.hpp"
#include "live/wire/kafka_group_traffic.hpp"
#include "live/wire/kafka_produce_traffic.hpp"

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

// These requests change a group's offsets or a topic's records, or take records, in ways that the
// proxy does not follow: DeleteTopics, DeleteRecords, DeleteGroups, OffsetDelete, ShareFetch and
// ShareAcknowledge.
bool is_beyond_the_proxy(Api api) {
  constexpr std::array keys{20, 21, 42, 47, 78, 79};
  return std::ranges::count(keys, static_cast<int>(api)) > 0;
}

std::vector<std::string> topics_of_metadata(KafkaRequest request) {
  std::vector<std::string> topics;
  request.body.for_each([&] {
    if (request.header.version >= 10) request.body.take(16);  // The topic's id.
    if (const std::string_view name = request.body.string(); !name.empty())
      topics.emplace_back(name);
  });
  return topics;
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
    if (api == Api::produce) {
      observe_produce_request(observer, host, exchange);
      return claim_calls_of_jobs(exchange);
    }
    // librdkafka joins no group while its topics are missing, and KafkaJS throws.
    if (api == Api::metadata && observer.service.is_a_draft) {
      for (const std::string& topic : topics_of_metadata(request)) observer.on_topic_needed(topic);
    }
    if (api == Api::fetch) parse_fetch(exchange, request);
    if (api == Api::offset_fetch) {
      exchange.calls.push_back({Operation::offset_fetch});
      observer.topic.on_offset_fetch(host, observer.world.now());
    }
    if (is_about_membership(api)) {
      if (const auto operation = observe_group_request(observer, host, request))
        exchange.calls.push_back({*operation});
    }
    if (is_about_a_transaction(api) && observer.world.scenario.kafka.producer.transactional) {
      parse_transaction_call(exchange, request);
    } else {
      parse_commit(exchange, request);
    }
    log_request(exchange, api);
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
      observer.on_assignments_changed(host);
    } else if (api == Api::produce) {
      if (observer.service.is_a_file()) observe_produce_response(observer, host, exchange, reply);
    } else if (api == Api::fetch) {
      read_fetch_response(exchange.calls.front(), request, reply);
    } else if (const auto all = offsets_in(request);
               !all.empty() && commit_error(request, reply) == 0) {
      if (api == Api::transaction_offset_commit) {
        std::ranges::copy(
            all, std::back_inserter(observer.offsets_in_transaction[transactional_id_of(request)]));
        return;
      }
      for (const auto& [topic, positions] : all) {
        for (const kafka::Position& position : positions)
          observer.on_commit(host, *topic, position);
      }
    }
    if (api == Api::offset_commit && is_outdated(commit_error(request, reply)) &&
        observer.group.is_ours(read_commit(request).group))
      observer.last_outdated_commit = observer.world.now();
    const bool ends_a_transaction = api == Api::end_transaction || api == Api::init_producer_id;
    if (!ends_a_transaction || commit_error(request, reply) != 0) return;
    observer.offsets_in_transaction.erase(transactional_id_of(request));
    if (!observer.world.scenario.kafka.producer.transactional)
      observer.orders_in_transaction.erase(transactional_id_of(request));
  }

  void on_sent_without_a_reply(const Exchange& exchange) override {
    const ProduceRequest produce = read_produce(KafkaRequest(exchange.request));
    for (const Call& call : exchange.calls) {
      for (const PaymentId order : call.orders) {
        observer.world.trace.emit(
            event::RealCallEnded{host, order, call.operation, false, call.place},
            unanswered_send_text(topic_name(observer, produce.topics[call.part].topic)));
      }
    }
  }

  void on_reply_to_client(const Exchange& exchange, std::string_view reply) override {
    const KafkaRequest request(exchange.request);
    const Api api = request.header.api;
    if (is_about_membership(api)) {
      observe_group_response(observer, host, request, reply);
      return observer.on_assignments_changed(host);
    }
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
    std::vector<OffsetsOfTopic> all = offsets_in(request);
    if (all.empty()) all.push_back({&observer.topic});
    for (const OffsetsOfTopic& each : all) each.topic->forget_unanswered_commits(host);
    const OffsetsOfTopic& offsets = all.front();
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

  // The offsets that the request commits for the topics that are followed. In a transaction they
  // are first sent, and then take effect when the transaction commits. Spring has no transactions
  // on retry topics.
  std::vector<OffsetsOfTopic> offsets_in(const KafkaRequest& request) const {
    const Api api = request.header.api;
    std::vector<OffsetsOfTopic> all;
    if (api == Api::end_transaction) {
      const TransactionEnd end = read_transaction_end(request);
      const auto sent = observer.offsets_in_transaction.find(end.transactional_id);
      if (end.commits && sent != observer.offsets_in_transaction.end()) all = sent->second;
    } else if (api == Api::offset_commit || api == Api::transaction_offset_commit) {
      const CommitRequest commit = read_commit(request);
      for (const auto& [name, positions] : commit.topics) {
        TopicObserver* topic = observer.topic_named(topic_name(observer, name), commit.group);
        if (topic != nullptr &&
            (api == Api::offset_commit || topic == &observer.topic || topic->was_discovered))
          all.push_back({topic, positions});
      }
    }
    return all;
  }

  static std::vector<PaymentId> orders_committed_by(const OffsetsOfTopic& offsets) {
    std::vector<PaymentId> orders;
    for (const kafka::Position& position : offsets.positions)
      std::ranges::copy(offsets.topic->orders_committed_by(position), std::back_inserter(orders));
    return orders;
  }

  // Gives one of the Kafka client's own calls its entry in the log, and its place.
  void log_call(Call& call, Api api, const TopicObserver* topic) const {
    std::string shape = name_of_api(api);
    if (topic != nullptr) {
      shape += " of orders in " + excerpt_of(topic->listener.topic, 249);
      if (api != Api::fetch) shape += " by " + excerpt_of(without_ids(topic->listener.group), 249);
    }
    if (call.operation == Operation::txn_abort) shape += " with an abort";
    call.key = observer.calls.add(Service::kafka, shape);
    call.place = sim::key_of(call.operation, call.key);
    observer.calls.require_a_fault(call.key);
  }

  void log_request(Exchange& exchange, Api api) const {
    if (is_beyond_the_proxy(api))
      return observer.calls.require_a_fault(observer.calls.add(Service::kafka, name_of_api(api)));
    if (exchange.calls.empty() || exchange.calls.front().orders.empty())
      return observer.exempt(Service::kafka, name_of_api(api), Exemption::kafka_client);
    if (exchange.calls.front().key == 0) log_call(exchange.calls.front(), api, nullptr);
  }

  // For a service whose transactions the scenario does not know of, the end of a transaction that
  // has only records is a call as well.
  void parse_commit(Exchange& exchange, const KafkaRequest& request) const {
    const Api api = request.header.api;
    Call call{Operation::offset_commit};
    const std::vector<OffsetsOfTopic> all = offsets_in(request);
    for (const OffsetsOfTopic& offsets : all) {
      std::ranges::copy(orders_committed_by(offsets), std::back_inserter(call.orders));
      if (!call.orders.empty() && call.key == 0) log_call(call, api, offsets.topic);
    }
    if (!all.empty()) return exchange.calls.push_back(std::move(call));
    if (api != Api::end_transaction || !observer.service.is_a_file()) return;
    const auto [id, commits] = read_transaction_end(request);
    const std::vector<PaymentId>& orders = observer.orders_in_transaction[id];
    const std::set distinct(orders.begin(), orders.end());
    exchange.add({commits ? Operation::txn_commit : Operation::txn_abort,
                  {distinct.begin(), distinct.end()},
                  commits ? "commitTransaction()" : "abortTransaction()"});
  }

  void read_fetch_response(Call& fetch, const KafkaRequest& request, std::string_view reply) const {
    const TopicObserver* first_with_orders = nullptr;
    for (const FetchedBatch& batch : read_fetched_batches(request, reply)) {
      const TopicObserver* topic = followed(batch.topic);
      if (topic == nullptr) continue;
      const auto has_orders = [&] {
        return !topic->between(batch.partition, batch.first, batch.end).empty();
      };
      if (topic->was_discovered && !has_orders())
        observe_fetched_batch(observer, host, topic->listener.topic, batch);
      if (first_with_orders == nullptr && has_orders()) first_with_orders = topic;
    }
    for (const auto& [position, order] : orders_fetched(request, reply))
      fetch.orders.push_back(order);
    if (!fetch.orders.empty()) log_call(fetch, Api::fetch, first_with_orders);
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
      const std::vector<OffsetsOfTopic> offsets = offsets_in(request);
      if (offsets.empty()) return;
      orders = offsets.front().topic == &observer.topic
                   ? orders_in_a_transaction(offsets.front().positions)
                   : orders_committed_by(offsets.front());
      call = {Operation::txn_offset_commit, orders, "sendOffsetsToTransaction()"};
    } else if (api == Api::end_transaction && read_transaction_end(request).commits) {
      call = {Operation::txn_commit, orders, "commitTransaction()"};
    } else if (api == Api::end_transaction) {
      call = {Operation::txn_abort, {}, "abortTransaction()"};
      if (const auto order = observer.last_order_of(host)) call.orders = {*order};
    }
    if (call.orders.empty()) call.text.clear();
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
    for (const auto& [name, partition, first, end, bytes] : read_fetched_batches(request, reply)) {
      const TopicObserver* topic = followed(name);
      if (topic == nullptr) continue;
      auto records = topic->between(partition, first, end);
      // A consumer can fetch from a retry topic before idemsim's own reader has.
      const auto sent = observer.last_sender.find(topic->listener.topic);
      if (records.empty() && topic != &observer.topic && !topic->was_discovered &&
          sent != observer.last_sender.end()) {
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

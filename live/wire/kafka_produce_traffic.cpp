#include "live/wire/kafka_produce_traffic.hpp"

#include "live/wire/kafka_group_traffic.hpp"

namespace idemsim::live {
namespace {

Clues clues_in_batches(const std::vector<std::string>& of_partitions) {
  Clues clues;
  for (const std::string& batches : of_partitions) {
    for (RecordInBatch& record : records_in_batches(batches))
      std::ranges::move(record.fields, std::back_inserter(clues.numbers));
  }
  return clues;
}

Offset offset_after(Offset base, std::int64_t delta) {
  return Offset{static_cast<std::int64_t>(static_cast<std::uint64_t>(base) + delta)};
}

}  // namespace

void observe_produce_request(TrafficObserver& observer, sim::HostId host, Exchange& exchange) {
  const ProduceRequest produce = read_produce(KafkaRequest(exchange.request));
  exchange.has_reply = produce.acks != 0;
  for (std::size_t part = 0; part < produce.topics.size(); ++part) {
    const std::string topic = topic_name(observer, produce.topics[part].topic);
    const bool is_a_dead_letter =
        topic == observer.service.dead_letters_for(observer.world.scenario);
    Call call =
        observer.call_for(host, is_a_dead_letter ? Operation::dead_letter : Operation::publish,
                          clues_in_batches(produce.batches[part]), send_text(topic),
                          "Produce to " + excerpt_of(topic, 249));
    call.part = part;
    call.details = {.target = topic, .acks = produce.acks};
    observer.last_sender[topic] = {
        host, call.orders.empty() ? observer.last_order_of(host) : call.orders.front()};
    if (!produce.transactional_id.empty() && !observer.world.scenario.kafka.producer.transactional)
      std::ranges::copy(call.orders, std::back_inserter(
                                         observer.orders_in_transaction[produce.transactional_id]));
    exchange.add(std::move(call));
  }
}

// A record that names no order, as one with only the id of a retry, holds up the order of its call.
void observe_produce_response(TrafficObserver& observer, sim::HostId host, const Exchange& exchange,
                              std::string_view response) {
  const KafkaRequest request(exchange.request);
  const ProduceRequest produce = read_produce(request);
  const BaseOffsets bases = read_base_offsets(request, response);
  for (const Call& call : exchange.calls) {
    const auto& [name, positions] = produce.topics[call.part];
    for (std::size_t place = 0; place < positions.size() && !call.is_a_jobs; ++place) {
      const Partition partition = positions[place].partition;
      const auto base = bases.find({name, partition});
      if (base == bases.end()) continue;
      for (RecordInBatch& record : records_in_batches(produce.batches[call.part][place])) {
        const auto named = observer.orders_named(host, {.numbers = std::move(record.fields)});
        observer.on_record_sent(topic_name(observer, name),
                                {partition, offset_after(base->second, record.offset)},
                                (named.empty() ? call.orders : named).front());
      }
    }
  }
}

void observe_fetched_batch(TrafficObserver& observer, sim::HostId host, const std::string& topic,
                           const FetchedBatch& batch) {
  for (RecordInBatch& record : records_in_batches(batch.bytes)) {
    const auto named = observer.orders_named(host, {.numbers = std::move(record.fields)});
    if (!named.empty())
      observer.on_record_sent(topic, {batch.partition, Offset{record.offset}}, named.front());
  }
}

}  // namespace idemsim::live

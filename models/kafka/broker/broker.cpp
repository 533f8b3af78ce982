#include "models/kafka/broker/broker.hpp"

#include <algorithm>

#include "sim/connection.hpp"

namespace idemsim::kafka {
namespace {

// This corresponds to max.partition.fetch.bytes of 1 MiB, at about 200 bytes a record.
constexpr std::int64_t most_records_per_partition = 5000;

}  // namespace

Broker::Broker(Environment& environment, sim::Host& host, const BrokerSettings& settings,
               Topics& topics, TransactionCoordinator& transactions)
    : environment_(environment),
      settings_(settings),
      topics_(topics),
      transactions_(transactions),
      endpoint_(environment.network, host, zone_of(Service::kafka), settings.latency) {}

ErrorCode Broker::produce(const ProduceRequest& request) {
  if (endpoint_.read_only()) return ErrorCode::not_enough_replicas;
  if (request.transaction && transactions_.is_fenced(*request.transaction))
    return ErrorCode::producer_fenced;
  if (request.producer) {
    // A batch that was seen before is acknowledged and not appended (ProducerStateEntry).
    std::uint64_t& last = last_sequence_[*request.producer];
    if (request.sequence <= last) return ErrorCode::none;
    last = request.sequence;
  }
  append(request);
  return ErrorCode::none;
}

void Broker::append(const ProduceRequest& request) {
  for (AddressedEntry record : request.records) {
    if (request.transaction) record.entry.state = LogEntry::State::in_transaction;
    const Position stored = topics_.append(record, request.from);
    if (request.transaction) transactions_.add_record(*request.transaction, record.topic, stored);
  }
  answer_waiting_fetches();
}

void Broker::answer_waiting_fetches() {
  waiting_.remove_if(
      [this](const WaitingFetch& fetch) { return answer_if_ready(fetch.request, fetch.respond); });
}

Broker::WaitingFetch::WaitingFetch(Broker& broker, FetchRequest asked,
                                   sim::Responder<FetchReply> responder)
    : request(std::move(asked)),
      respond(std::move(responder)),
      expiry(broker.endpoint_.process(), [&broker, this] { broker.expire(*this); }) {}

void Broker::fetch(FetchRequest request, sim::Responder<FetchReply> respond) {
  if (answer_if_ready(request, respond)) return;
  const Time until = endpoint_.now() + request.max_wait;
  waiting_.emplace_back(*this, std::move(request), std::move(respond))
      .expiry.arm(until, sim::Lane::background);
}

bool Broker::answer_if_ready(const FetchRequest& request,
                             const sim::Responder<FetchReply>& respond) {
  const Log& log = topics_.log(request.topic);
  FetchReply reply;
  for (const auto& [partition, from] : request.positions) {
    if (const Offset start = log_start(request.topic, partition); from < start) {
      reply.out_of_range.push_back({{partition, from}, start, log.end(partition)});
      continue;
    }
    const Offset to =
        std::min(log.readable_end(partition, request.isolation), from + most_records_per_partition);
    if (to <= from) continue;
    reply.ranges.push_back({partition, from, to});
    if (is_watched(environment_, Operation::fetch) && respond.call().awaited() &&
        request.wanted({partition, from})) {
      log.list_payments(partition, from, to, respond.call().site().subjects);
    }
  }
  if (reply.ranges.empty() && reply.out_of_range.empty()) return false;
  environment_.usage.operations.set(index(Operation::fetch));
  respond(std::move(reply));
  return true;
}

Offset Broker::log_start(TopicId topic, Partition partition) const {
  const Time now = endpoint_.now();
  if (now < Time(settings_.log_retention)) return Offset{0};
  const Time last_check = now - now.time_since_epoch() % settings_.log_retention_check;
  return topics_.log(topic).first_since(partition, last_check - settings_.log_retention);
}

void Broker::expire(WaitingFetch& fetch) {
  fetch.respond({}, sim::Lane::background);
  waiting_.remove_if([&fetch](const WaitingFetch& other) { return &other == &fetch; });
}

}  // namespace idemsim::kafka

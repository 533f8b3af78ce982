#include "models/kafka/broker/broker.hpp"

#include <algorithm>

#include "sim/connection.hpp"

namespace idemsim::kafka {
namespace {

// This corresponds to max.partition.fetch.bytes of 1 MiB, at about 200 bytes a record.
constexpr std::int64_t most_records_per_partition = 5000;

}  // namespace

Broker::Broker(Environment& environment, sim::Host& host, const BrokerSettings& settings,
               Topics& topics)
    : environment_(environment),
      settings_(settings),
      topics_(topics),
      endpoint_(environment.network, host, zone_of(Service::kafka), settings.latency) {}

ErrorCode Broker::produce(const ProduceRequest& request) {
  if (endpoint_.read_only()) return ErrorCode::not_enough_replicas;
  if (request.producer) {
    // A batch that was seen before is acknowledged and not appended (ProducerStateEntry).
    std::uint64_t& last = last_sequence_[*request.producer];
    if (request.sequence <= last) return ErrorCode::none;
    last = request.sequence;
  }

  for (const AddressedEntry& record : request.records) {
    const PaymentId payment = record.entry.payment;
    if (request.dead_letters) {
      topics_.dead_letters.push_back({record.partition, record.entry, topics_.dead_letters.size()});
      environment_.ledger.add_dead_letter(payment);
      environment_.trace.emit(event::DeadLettered{request.from, payment});
    } else {
      const Time now = endpoint_.now();
      const Offset offset =
          topics_.payments.append(record.partition, {payment, record.entry.resend_number, now});
      environment_.ledger.note_arrival(payment, now);
      Meter& meter = environment_.meter;
      ++meter.lag;
      meter.peak_lag = std::max(meter.peak_lag, meter.lag);
      environment_.trace.emit(event::Appended{payment, record.partition, offset});
      if (record.letter && topics_.dead_letters[*record.letter].letter) {
        topics_.dead_letters[*record.letter].letter.reset();
        environment_.ledger.replay_dead_letter(payment);
      }
    }
  }
  waiting_.remove_if(
      [this](const WaitingFetch& fetch) { return answer_if_ready(fetch.request, fetch.respond); });
  return ErrorCode::none;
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
  const Log& log = topics_.payments;
  FetchReply reply;
  for (const auto& [partition, from] : request.positions) {
    if (const Offset start = log_start(partition); from < start) {
      reply.out_of_range.push_back({{partition, from}, start, log.end(partition)});
      continue;
    }
    const Offset to = std::min(log.end(partition), from + most_records_per_partition);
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

Offset Broker::log_start(Partition partition) const {
  const Time now = endpoint_.now();
  if (now < Time(settings_.log_retention)) return Offset{0};
  const Time last_check = now - now.time_since_epoch() % settings_.log_retention_check;
  return topics_.payments.first_since(partition, last_check - settings_.log_retention);
}

void Broker::expire(WaitingFetch& fetch) {
  fetch.respond({}, sim::Lane::background);
  waiting_.remove_if([&fetch](const WaitingFetch& other) { return &other == &fetch; });
}

}  // namespace idemsim::kafka

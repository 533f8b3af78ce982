#include "models/kafka/broker/transaction_coordinator.hpp"

#include <algorithm>
#include <utility>

#include "models/common/periodic.hpp"

namespace idemsim::kafka {

ProducerEpoch TransactionCoordinator::init(TransactionalId id, sim::HostId host, Duration timeout,
                                           sim::Process& timers) {
  ProducerState& producer = producers_[id];
  if (!producer.expiry) {
    producer.expiry.emplace(timers, [this, id] { finish(id, How::timed_out); });
  } else if (producer.host != host) {
    environment_.trace.emit(event::TransactionalIdTaken{producer.host, host});
  }
  producer.timeout = timeout;
  finish(id, How::replaced);
  producer.host = host;
  return {id, producer.epoch};
}

// The timeout counts from the first record or offset, and is noticed only at the next check.
TransactionCoordinator::ProducerState& TransactionCoordinator::open(TransactionalId id) {
  ProducerState& producer = producers_.at(id);
  if (!std::exchange(producer.is_open, true)) {
    const Time due = environment_.network.scheduler.now() + producer.timeout;
    producer.expiry->arm(next_due_time({}, settings_.transaction_check, due));
  }
  return producer;
}

void TransactionCoordinator::add_record(const ProducerEpoch& who, TopicId topic, Position record) {
  ProducerState& producer = open(who.id);
  producer.records.emplace_back(topic, record);
  producer.orders.insert(topics_.log(topic).at(record.partition, record.offset).payment);
}

ErrorCode TransactionCoordinator::add_offsets(const ProducerEpoch& who, Group& group,
                                              Credentials member, const Positions& positions,
                                              std::span<const PaymentId> orders) {
  if (is_fenced(who)) return ErrorCode::producer_fenced;
  ProducerState& producer = open(who.id);
  const ErrorCode error = group.validate_transactional_commit(member, positions);
  if (error != ErrorCode::none) return error;
  producer.group = &group;
  producer.offsets = positions;
  producer.orders.insert(orders.begin(), orders.end());
  return ErrorCode::none;
}

// A request that is one epoch behind is taken for a retry, and succeeds if it asks for what has
// happened. So aborting a transaction that has timed out is no error.
ErrorCode TransactionCoordinator::end(const ProducerEpoch& who, bool commit) {
  const ProducerState& producer = producers_.at(who.id);
  if (!is_fenced(who)) {
    finish(who.id, commit ? How::committed : How::aborted);
    return ErrorCode::none;
  }
  const bool is_a_retry = producer.epoch == who.epoch + 1 && producer.last_end != How::replaced &&
                          commit == (producer.last_end == How::committed);
  return is_a_retry ? ErrorCode::none : ErrorCode::producer_fenced;
}

void TransactionCoordinator::finish(TransactionalId id, How how) {
  ProducerState& producer = producers_.at(id);
  ++producer.epoch;
  producer.last_end = how;
  if (!std::exchange(producer.is_open, false)) return;
  producer.expiry->cancel();
  if (!producer.records.empty()) environment_.activity().note_change();
  for (const PaymentId order : std::exchange(producer.orders, {}))
    environment_.trace.emit(event::KafkaTransactionEnded{producer.host, order, how});
  for (const auto& [topic, record] : std::exchange(producer.records, {}))
    topics_.end_transaction(topic, record, how == How::committed, producer.host);
  const Positions offsets = std::exchange(producer.offsets, {});
  if (how == How::committed && !offsets.empty()) producer.group->store(producer.host, offsets);
  on_end_();
}

bool TransactionCoordinator::has_pending_offsets(const Group& group,
                                                 const Partitions& partitions) const {
  return std::ranges::any_of(producers_, [&](const auto& entry) {
    const ProducerState& producer = entry.second;
    return producer.group == &group &&
           std::ranges::find_first_of(producer.offsets, partitions, {}, &Position::partition) !=
               producer.offsets.end();
  });
}

void TransactionCoordinator::add_to(sim::StateDigest& digest) const {
  // It is fixed for a run.
  digest.leave_out(on_end_);
  for (const auto& [id, producer] : producers_) {
    if (producer.is_open) digest.refuse();
    // Each factory adds which of its producers are fenced. The rest is about one transaction.
    digest.leave_out(producer.epoch, producer.host, producer.timeout, producer.expiry,
                     producer.last_end, producer.records, producer.group, producer.offsets,
                     producer.orders);
  }
}

}  // namespace idemsim::kafka

// Models Kafka's TransactionCoordinator with version 2 of the transaction protocol (KIP-890). A
// transaction begins with its first record or offset, and each one ends with a new epoch.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "models/kafka/broker/topics.hpp"
#include "models/kafka/group/group.hpp"

namespace idemsim::kafka {

/// Stands for Spring's transactional.id: the transaction-id-prefix, and a number.
struct TransactionalId {
  /// Each application has a prefix of its own.
  std::uint32_t listener = 0;
  /// Empty if the prefix is the same in every instance.
  std::optional<sim::HostId> instance;
  std::uint32_t suffix = 0;

  friend auto operator<=>(const TransactionalId&, const TransactionalId&) = default;
};

struct ProducerEpoch {
  TransactionalId id;
  std::uint32_t epoch = 0;
};

class TransactionCoordinator {
 public:
  /// `on_end` is called when a transaction has ended, so that waiting fetches can be answered.
  TransactionCoordinator(Environment& environment, const BrokerSettings& settings, Topics& topics,
                         std::function<void()> on_end)
      : environment_(environment),
        settings_(settings),
        topics_(topics),
        on_end_(std::move(on_end)) {}

  /// InitProducerId. It aborts the open transaction of an earlier producer with this id, and fences
  /// that producer. `timers` is the process in which the transactions of this id time out.
  ProducerEpoch init(TransactionalId id, sim::HostId host, Duration timeout, sim::Process& timers);
  bool is_fenced(const ProducerEpoch& who) const {
    return producers_.at(who.id).epoch != who.epoch;
  }
  void add_record(const ProducerEpoch& who, TopicId topic, Position record);
  /// TxnOffsetCommit. `orders` are those that the offsets pass.
  ErrorCode add_offsets(const ProducerEpoch& who, Group& group, Credentials member,
                        const Positions& positions, std::span<const PaymentId> orders);
  /// EndTxn.
  ErrorCode end(const ProducerEpoch& who, bool commit);

  /// Whether an open transaction holds an offset of one of these partitions.
  bool has_pending_offsets(const Group& group, const Partitions& partitions) const;

  void add_to(sim::StateDigest& digest) const;

 private:
  using How = event::KafkaTransactionEnded::How;

  struct ProducerState {
    std::uint32_t epoch = 0;
    /// Where the latest producer with this id runs.
    sim::HostId host{};
    Duration timeout{};
    std::optional<sim::Timer> expiry;
    /// How the transaction of the epoch before this one ended.
    How last_end = How::replaced;
    bool is_open = false;
    std::vector<std::pair<TopicId, Position>> records;
    Group* group = nullptr;
    Positions offsets;
    std::set<PaymentId> orders;
  };

  ProducerState& open(TransactionalId id);
  void finish(TransactionalId id, How how);

  Environment& environment_;
  const BrokerSettings& settings_;
  Topics& topics_;
  std::function<void()> on_end_;
  std::map<TransactionalId, ProducerState> producers_;
};

}  // namespace idemsim::kafka

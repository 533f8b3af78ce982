// The Kafka cluster of a run: its brokers, its topics and its consumer groups. The cluster also
// decides when idle traffic, such as heartbeats and empty fetches, can be skipped.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "models/kafka/broker/broker.hpp"
#include "models/kafka/broker/subscription.hpp"

namespace idemsim::kafka {

class Cluster {
 public:
  /// There is one subscription for each of `listeners`. They all have the same broker settings.
  Cluster(Environment& environment, sim::Host& host, std::span<const TopicSettings> topics,
          std::span<const Settings> listeners);

  Environment& environment() const { return environment_; }
  const BrokerSettings& settings() const { return settings_; }
  const Topics& topics() const { return topics_; }
  TransactionCoordinator& transactions() { return transactions_; }
  const std::vector<std::unique_ptr<Subscription>>& subscriptions() const { return subscriptions_; }
  /// The group that reads the orders as they are first sent.
  Subscription& first() const { return *subscriptions_.front(); }

  const std::vector<std::unique_ptr<Broker>>& brokers() const { return brokers_; }
  std::size_t leader_of(Partition partition) const { return index(partition) % brokers_.size(); }
  std::uint32_t new_producer_id() { return producers_++; }

  /// For acks=1: the leader has the records, and consumers see them once the followers have too.
  void append_before_replication(Broker& leader, const ProduceRequest& request);

  /// Crashes a broker. Its partitions, and the groups that it coordinates, are unavailable until
  /// the next running broker is elected or the crashed broker is back. An election loses the
  /// records that were not replicated yet. Leadership does not move back afterwards. Returns false
  /// if the broker held no replica.
  bool crash_broker(std::size_t broker, Duration duration, sim::Process& clock);
  /// A write waits for a dead replica until the controller has taken it out of the in-sync
  /// replicas. The model makes the writes to all partitions wait.
  Duration wait_for_replicas() const {
    return std::max(replicas_answer_at_ - never_frozen_.now(), Duration::zero());
  }

  /// As `kafka-topics.sh --alter --partitions`. The producers use the new partition at once, as one
  /// does that has just refreshed its metadata.
  void add_a_partition(TopicId topic);

  /// Its group must be empty. Deleting a topic deletes the offsets that were committed for it
  /// (GroupCoordinator.onPartitionsDeleted), and the new one starts again at offset 0.
  void recreate_the_first_topic() {
    first().group().remove_offsets();
    topics_.recreate_the_first();
  }

  /// Whether every subscription is settled.
  bool settled() const;
  void note_jump(Duration skipped, Time since) {
    for (const auto& subscription : subscriptions_) subscription->note_jump(skipped, since);
  }
  Time last_commit_advance() const;

  /// Allows idle cycles that end before `limit` to be skipped. Nothing is skipped until this is
  /// called.
  void skip_idle_until(Time limit) { skip_limit_ = limit; }
  /// How many cycles of a periodic background task can be skipped, because they would end before
  /// anything else can happen. The first cycle starts now, one starts every `period`, and each
  /// lasts for `busy`.
  std::int64_t skippable_cycles(Duration period, Duration busy) const;

  /// Adds the topics and the brokers, but not the groups or the consumers.
  void add_to(sim::StateDigest& digest) const;

 private:
  struct UnreplicatedWrite {
    Broker* leader;
    ProduceRequest request;
    bool truncated = false;
  };

  /// Whether this broker first leads a partition or coordinates a group.
  bool has_work(std::size_t broker) const;
  bool holds_a_replica(std::size_t broker) const;
  void set_groups_loaded(const sim::Server& coordinator, bool loaded);
  void unload_groups_until(std::size_t broker, Time back, sim::Process& clock);
  void truncate(const Broker& leader, Time elected, sim::Process& clock);

  Environment& environment_;
  const BrokerSettings& settings_;
  Topics topics_;
  std::vector<std::unique_ptr<Broker>> brokers_;
  /// Owns the timers that are to run during an outage.
  sim::Process never_frozen_;
  std::vector<std::unique_ptr<Subscription>> subscriptions_;
  TransactionCoordinator transactions_;
  std::list<UnreplicatedWrite> unreplicated_;
  /// Both are indexed by broker. They hold the broker that now serves that broker's partitions, and
  /// the time at which the broker is back from its last crash.
  std::vector<std::size_t> served_by_;
  std::vector<Time> down_until_;
  Time replicas_answer_at_;
  /// Indexed by broker: how many crashes now keep its groups unloaded.
  std::vector<int> coordinator_crashes_;
  std::uint32_t producers_ = 0;
  Time skip_limit_;
};

/// Returns the reply's error, whether it came from the network, an injected fault or the broker.
template <class Answer>
ErrorCode error_of(const sim::Reply<Answer>& reply) {
  if (reply.failure == sim::Failure::none) return reply.answer.error;
  return reply.injected() ? static_cast<ErrorCode>(reply.error) : ErrorCode::disconnected;
}

}  // namespace idemsim::kafka

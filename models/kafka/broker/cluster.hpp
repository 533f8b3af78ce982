// The brokers, the topics and the group, and the judge of when their idle traffic may be skipped.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "models/kafka/broker/broker.hpp"
#include "models/kafka/group/classic_group.hpp"
#include "models/kafka/group/consumer_group.hpp"

namespace idemsim::kafka {

/// What the cluster asks of each live consumer.
class Participant {
 public:
  /// Whether its background traffic would go on for ever and change nothing.
  virtual bool steady() const = 0;
  /// Whether that traffic keeps a member of the group alive.
  virtual bool keeps_session() const = 0;
  /// Whether it is a member that has read, handled and committed all it means to.
  virtual bool settled() const = 0;

 protected:
  ~Participant() = default;
};

class Cluster {
 public:
  Cluster(Environment& environment, sim::Host& host, const Settings& settings);

  Environment& environment() const { return environment_; }
  const Settings& settings() const { return settings_; }
  const Topics& topics() const { return topics_; }
  const Log& log() const { return topics_.payments; }
  Group& group() { return *group_; }
  const Group& group() const { return *group_; }
  /// Each needs the group to be of its protocol.
  ClassicGroup& classic_group() { return static_cast<ClassicGroup&>(*group_); }
  ConsumerGroup& consumer_group() { return static_cast<ConsumerGroup&>(*group_); }

  const std::vector<std::unique_ptr<Broker>>& brokers() const { return brokers_; }
  std::size_t leader_of(Partition partition) const { return index(partition) % brokers_.size(); }
  sim::Server& coordinator() const { return coordinator_; }
  std::uint32_t new_producer_id() { return producers_++; }

  Offset log_start(Partition partition) const {
    return brokers_[leader_of(partition)]->log_start(partition);
  }

  /// What the broker leads and coordinates is out of reach until the next live broker has been
  /// elected in its place, or until it is back. Nothing is lost, and nothing moves back.
  /// False if it was serving nothing.
  bool crash_broker(std::size_t broker, Duration duration, sim::Process& clock);

  void enrol(const Participant& participant) { participants_.push_back(&participant); }
  void withdraw(const Participant& participant) { std::erase(participants_, &participant); }

  /// Whether the group is stable, holds just the live consumers, and has read everything.
  bool settled() const;

  /// No cycle that ends at or after `limit` is skipped. Until this is called, none is.
  void skip_idle_until(Time limit) { skip_limit_ = limit; }
  /// How many cycles of a background chore, the first starting now and each lasting `busy`, would
  /// be over before anything else can happen.
  std::int64_t skippable_cycles(Duration period, Duration busy) const;
  Duration idle_round_trip() const { return 2 * coordinator_.typical_one_way(); }

 private:
  bool steady() const;
  Time first_eviction() const;

  Environment& environment_;
  const Settings& settings_;
  Topics topics_;
  std::vector<std::unique_ptr<Broker>> brokers_;
  sim::Server& coordinator_;
  std::unique_ptr<Group> group_;
  /// By broker: the one that now does its work, and when it is itself back from its last crash.
  std::vector<std::size_t> stand_ins_;
  std::vector<Time> down_until_;
  std::vector<const Participant*> participants_;
  std::uint32_t producers_ = 0;
  Time skip_limit_;
};

/// The error that a reply amounts to, whether the network's, a fault's or the broker's own.
template <class Answer>
ErrorCode error_of(const sim::Reply<Answer>& reply) {
  if (reply.failure == sim::Failure::none) return reply.answer.error;
  return reply.injected() ? static_cast<ErrorCode>(reply.error) : ErrorCode::disconnected;
}

}  // namespace idemsim::kafka

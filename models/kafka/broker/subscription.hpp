// One consumer group together with the topic that it reads, and its running consumers.
//
// Two words recur in the Kafka models. A client is "steady" if its idle traffic would repeat
// without changing anything, so that the traffic can be skipped. A client is "settled" if it has no
// work left, so that the run can end.
#pragma once

#include <memory>
#include <vector>

#include "models/kafka/common/log.hpp"
#include "models/kafka/group/classic_group.hpp"
#include "models/kafka/group/consumer_group.hpp"

namespace idemsim::kafka {

class Cluster;

/// The interface through which the cluster asks a running consumer about its state.
class Participant {
 public:
  /// Whether the consumer's background traffic would repeat indefinitely and change nothing.
  virtual bool steady() const = 0;
  /// Whether that traffic keeps the consumer's session in the group alive.
  virtual bool keeps_session() const = 0;
  /// Whether the consumer is a member that has read, handled and committed everything that it is
  /// going to.
  virtual bool settled() const = 0;
  /// The clock has jumped over cycles of a loop. Whatever the consumer has done after `since`, it
  /// would have done in those cycles too.
  virtual void note_jump(Duration skipped, Time since) = 0;

 protected:
  ~Participant() = default;
};

class Subscription {
 public:
  /// The group's timers run in the process `timers`.
  Subscription(Cluster& owner, const Settings& settings, sim::Server& coordinator,
               sim::Process& timers);

  Cluster& cluster;

  const Settings& settings() const { return settings_; }
  TopicId topic() const { return topic_; }
  const Log& log() const { return log_; }
  Offset log_start(Partition partition) const;
  Offset readable_end(Partition partition) const {
    return log_.readable_end(partition, settings_.consumer.isolation);
  }
  Group& group() { return *group_; }
  const Group& group() const { return *group_; }
  /// Call only the one that matches the group's protocol.
  ClassicGroup& classic_group() { return static_cast<ClassicGroup&>(*group_); }
  ConsumerGroup& consumer_group() { return static_cast<ConsumerGroup&>(*group_); }
  /// The model lets this broker coordinate the transactions of the group's members too.
  sim::Server& coordinator() const { return coordinator_; }
  sim::Process& timers() const { return timers_; }
  Duration idle_round_trip() const { return 2 * coordinator_.typical_one_way(); }

  void note_a_new_partition();

  void add_participant(Participant& participant) { participants_.push_back(&participant); }
  void remove_participant(const Participant& participant) {
    std::erase(participants_, &participant);
  }

  /// Whether the group is stable, its members are exactly the running consumers, and they have read
  /// everything.
  bool settled() const;
  bool steady() const;
  /// The earliest time at which a session could expire.
  Time first_eviction() const;
  void note_jump(Duration skipped, Time since) {
    for (Participant* participant : participants_) participant->note_jump(skipped, since);
  }

 private:
  void refresh_metadata_at(Time time);

  const Settings& settings_;
  TopicId topic_;
  const Log& log_;
  sim::Server& coordinator_;
  sim::Process& timers_;
  std::unique_ptr<Group> group_;
  std::vector<Participant*> participants_;
};

}  // namespace idemsim::kafka

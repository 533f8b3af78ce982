#include "models/kafka/broker/subscription.hpp"

#include <algorithm>
#include <utility>

#include "models/common/periodic.hpp"
#include "models/kafka/broker/cluster.hpp"

namespace idemsim::kafka {

Subscription::Subscription(Cluster& owner, const Settings& settings, sim::Server& coordinator,
                           sim::Process& timers)
    : cluster(owner),
      settings_(settings),
      topic_(*owner.topics().find(settings.topic)),
      log_(owner.topics().log(topic_)),
      coordinator_(coordinator),
      timers_(timers) {
  if (settings.consumer.protocol == GroupProtocol::classic) {
    group_ = std::make_unique<ClassicGroup>(owner.environment(), timers, settings);
  } else {
    group_ = std::make_unique<ConsumerGroup>(owner.environment(), timers, settings);
  }
}

Offset Subscription::log_start(Partition partition) const {
  return cluster.brokers()[cluster.leader_of(partition)]->log_start(topic_, partition);
}

// A classic group's leader notices when it next refreshes its metadata, and then rejoins
// (ConsumerCoordinator.rejoinNeededOrPending). Under KIP-848 the coordinator has the broker's own
// metadata.
void Subscription::note_a_new_partition() {
  // The default of metadata.max.age.ms, and of librdkafka's topic.metadata.refresh.interval.ms.
  constexpr Duration metadata_max_age = 5min;
  group_->add_a_partition();
  const bool is_classic = settings_.consumer.protocol == GroupProtocol::classic;
  refresh_metadata_at(is_classic ? next_due_time({}, metadata_max_age, timers_.now() + 1us)
                                 : timers_.now());
}

void Subscription::refresh_metadata_at(Time time) {
  timers_.at(time, [this] {
    if (coordinator_.refusing())
      return refresh_metadata_at(coordinator_.reachable_at(timers_.host()) + 1ms);
    cluster.environment().activity().note_change();
    group_->assign_new_partitions();
  });
}

bool Subscription::settled() const {
  if (participants_.size() != group_->size()) return false;
  if (group_->state() != GroupState::stable && group_->state() != GroupState::empty) return false;
  if (!std::ranges::all_of(participants_, &Participant::settled)) return false;

  // Between two cooperative rounds, even a stable group can have a partition that no member owns.
  std::vector<bool> owned(index(log_.partitions()));
  for (const Group::MemberAssignment& assignment : group_->member_assignments()) {
    for (const Partition partition : assignment.partitions) owned[index(partition)] = true;
  }
  for (int number = 0; number < log_.partitions(); ++number) {
    const Partition partition{number};
    if (!owned[index(number)] &&
        group_->committed(partition).value_or(Offset{0}) < log().end(partition))
      return false;
  }
  return true;
}

bool Subscription::steady() const {
  const auto watched = [this](Operation operation) {
    return cluster.environment().network.faults.watches_background(
        static_cast<std::uint8_t>(operation));
  };
  const ConsumerSettings& consumer = settings_.consumer;
  if (watched(Operation::heartbeat) || watched(Operation::fetch) ||
      (consumer.auto_commit && watched(Operation::offset_commit))) {
    return false;
  }
  if (idle_round_trip() >= consumer.heartbeat_interval ||
      idle_round_trip() + consumer.fetch_max_wait >= consumer.request_timeout) {
    return false;
  }
  if (group_->state() != GroupState::stable && group_->state() != GroupState::empty) return false;

  return std::ranges::all_of(participants_, &Participant::steady);
}

// If some member has stopped sending heartbeats, the earliest deadline of all members is a safe
// lower bound.
Time Subscription::first_eviction() const {
  if (std::cmp_equal(std::ranges::count_if(participants_, &Participant::keeps_session),
                     group_->size()))
    return sim::never;
  Time first = sim::never;
  for (const Group::MemberAssignment& assignment : group_->member_assignments())
    first = std::min(first, group_->session_end(assignment.credentials).value_or(Time()));
  return first;
}

}  // namespace idemsim::kafka

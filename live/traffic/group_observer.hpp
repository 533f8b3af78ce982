// Tracks the members, generations and assignments of the service's consumer groups, from their
// Kafka traffic. Only the scenario's own group appears in the trace.
#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/engine/world/world.hpp"

namespace idemsim::live {

class GroupObserver {
 public:
  struct Member {
    sim::HostId host{};
    std::string group;
    /// Empty until the coordinator has given the member an id.
    std::string id;

    friend bool operator<(const Member& left, const Member& right) {
      return std::tie(left.group, left.id) < std::tie(right.group, right.id);
    }
  };
  struct Timeouts {
    Duration session;
    /// Java and librdkafka send max.poll.interval.ms as this.
    Duration rebalance;
  };
  /// The partitions of each topic.
  using Assignment = std::map<std::string, std::vector<Partition>>;

  explicit GroupObserver(harness::World& world)
      : timeouts{world.scenario.kafka.broker.consumer_session_timeout,
                 world.scenario.kafka.consumer.time_to_rejoin()},
        world_(world),
        owners_(index(world.scenario.kafka.partitions)) {}

  bool is_ours(std::string_view group) const { return group == world_.scenario.kafka.group; }
  /// Whether it is the scenario's group, or that of one of its retry topics.
  bool is_followed(std::string_view group) const;

  /// Under KIP-848 the broker sets the session timeout, and the member names none.
  void on_join(const Member& member, std::optional<Timeouts> asked);
  void on_leave(const Member& member);
  void on_generation(const Member& member, std::int32_t generation);
  /// A rebalance of the classic protocol has ended, with this member in it.
  void on_joined(const Member& member, std::int32_t generation);
  void on_assignment(const Member& member, Assignment assignment);
  /// Under KIP-848, librdkafka asks for a topic's name only once it has been assigned its id.
  void on_topic_named(const std::string& id, const std::string& name);
  /// The group is not stable until a member has been given the new partition.
  void on_partition_added() { owners_.emplace_back(); }
  void on_heartbeat(const Member& member) { ++heartbeats[member.host]; }
  void on_response(const Member& member, bool accepted);
  void forget(const Member& member) { members_.erase(member); }
  void forget(sim::HostId host);

  /// Whether every running consumer has a member in the group, all members are in the same
  /// generation, and every partition has exactly one owner. The same goes for the group of each
  /// retry topic.
  bool is_stable(const std::vector<sim::HostId>& running) const;
  /// Whether some member on that host, of any group, has been given its partitions.
  bool has_joined(sim::HostId host) const;
  bool has_members(std::string_view group) const;
  std::size_t members_of_all_groups() const { return members_.size(); }
  /// Whether a running consumer has left a group for good, as when a listener's thread has died.
  bool has_lost_a_listener() const;
  /// Each group with a topic that one of its members has been assigned.
  std::set<std::pair<std::string, std::string>> groups_and_topics() const;
  std::vector<Member> members_on(sim::HostId host) const;
  std::optional<sim::HostId> owner_of(Partition partition) const {
    return index(partition) < owners_.size() ? owners_[index(partition)] : std::nullopt;
  }
  /// One line for each member, such as `A has a member in the group "payments" that reads orders`.
  std::vector<std::string> describe_members() const;

  std::uint32_t rebalances = 0;
  /// What the members of the scenario's group asked for. Under KIP-848 they are the scenario's.
  Timeouts timeouts;
  /// How many each consumer has sent.
  std::map<sim::HostId, std::uint64_t> heartbeats;

 private:
  struct MemberState {
    std::int32_t generation = 0;
    Assignment assignment;
    bool assigned = false;
    bool accepted = true;
  };

  bool is_stable(const kafka::Settings& listener, std::size_t running) const;

  harness::World& world_;
  std::map<Member, MemberState> members_;
  std::set<std::pair<sim::HostId, std::string>> groups_joined_;
  std::vector<std::optional<sim::HostId>> owners_;
  std::int32_t generation_ = 0;
  bool rebalancing_ = false;
};

}  // namespace idemsim::live

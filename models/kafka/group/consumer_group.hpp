// The coordinator's side of the KIP-848 protocol, after GroupMetadataManager, ConsumerGroup and
// CurrentAssignmentBuilder in Kafka 4.0, with the commit rule of KIP-1251. The broker assigns, and
// each member moves to its target by itself, through its heartbeats.
#pragma once

#include <list>

#include "models/kafka/group/group.hpp"

namespace idemsim::kafka {

class ConsumerGroup final : public Group {
 public:
  ConsumerGroup(Environment& environment, sim::Process& process, const Settings& settings);

  void begin_with(const std::vector<JoinRequest>& members) override;
  std::vector<MemberAssignment> member_assignments() const override;
  std::size_t size() const override { return members_.size(); }
  std::optional<Time> session_end(Credentials who) const override;
  void renew_session(MemberId member, Time time) override;
  void unload() override;
  void load() override;

  GroupHeartbeatReply heartbeat(const GroupHeartbeat& request);
  /// A static member's partitions wait for it until its session expires.
  void leave(MemberId id);

 private:
  using Why = event::MemberRemoved::Why;

  struct Member {
    Member(ConsumerGroup& group, JoinRequest first_request);

    MemberId id;
    JoinRequest request;
    Generation epoch{0};
    Generation previous_epoch{0};
    Partitions target;
    Partitions assigned;
    /// It has been told to give these up, and has not yet said that it has.
    Partitions revoking;
    /// A static member that has left for now.
    bool away = false;
    sim::Timer session;
    sim::Timer revocation;
  };
  struct Hold {
    const Member* member = nullptr;
    Generation since{};
  };

  Member* find(MemberId id);
  /// Null if a static member with this instance id is still there.
  Member* admit(const GroupHeartbeat& request);
  ErrorCode admit_commit(Credentials who, const Positions& positions) override;
  void retarget();
  void reconcile(Member& member, const Partitions& reported);
  void release(Partitions& partitions);
  void remove(Member& member, Why why);
  void update_state();

  std::list<Member> members_;
  /// By partition.
  std::vector<Hold> holds_;
};

}  // namespace idemsim::kafka

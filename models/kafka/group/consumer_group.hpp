// Models the coordinator's side of the KIP-848 protocol, following GroupMetadataManager,
// ConsumerGroup and CurrentAssignmentBuilder in Kafka 4.0. The broker computes a target assignment,
// and each member moves towards its own target through its heartbeats.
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
  void add_a_partition() override;
  void add_to(sim::StateDigest& digest) const override;

  GroupHeartbeatReply heartbeat(const GroupHeartbeat& request);
  /// Removes a member. A static member keeps its partitions until its session expires.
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
    /// The partitions that the member was told to revoke and has not yet reported as revoked.
    Partitions revoking;
    /// This is a static member that has left and may return.
    bool left_temporarily = false;
    sim::Timer session;
    sim::Timer revocation;
  };
  /// The member that owns a partition, and the epoch in which it got the partition.
  struct Ownership {
    const Member* member = nullptr;
    Generation since{};
  };

  Member* find(MemberId id);
  /// Adds or finds the member that is joining. Returns null if another static member still uses its
  /// instance id.
  Member* admit(const GroupHeartbeat& request);
  ErrorCode validate_commit(Credentials who, const Positions& positions,
                            bool in_transaction) override;
  void reassign() override;
  void compute_target_assignment();
  void reconcile(Member& member, const Partitions& reported);
  void release(Partitions& partitions);
  void remove(Member& member, Why why);
  void update_state();

  std::list<Member> members_;
  /// Indexed by partition.
  std::vector<Ownership> owners_;
};

}  // namespace idemsim::kafka

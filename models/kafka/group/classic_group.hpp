// Models the coordinator's side of the classic group protocol, following GroupMetadataManager and
// ClassicGroup in Kafka 4.0.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "models/kafka/group/group.hpp"

namespace idemsim::kafka {

class ClassicGroup final : public Group {
 public:
  using JoinResponder = std::function<void(JoinReply)>;
  using SyncResponder = std::function<void(SyncReply)>;

  struct Member {
    Member(ClassicGroup& group, MemberId member_id, JoinRequest first_request);

    MemberId id;
    JoinRequest request;
    std::vector<Partition> partitions;
    /// These are set while the member's JoinGroup or SyncGroup request is waiting for its reply.
    JoinResponder joining;
    SyncResponder syncing;
    bool is_new = true;
    bool sync_pending = false;
    sim::Timer session;
  };

  ClassicGroup(Environment& environment, sim::Process& process, const Settings& settings);

  void begin_with(const std::vector<JoinRequest>& members) override;
  std::vector<MemberAssignment> member_assignments() const override;
  std::size_t size() const override { return members_.size(); }
  std::optional<Time> session_end(Credentials who) const override;
  void renew_session(MemberId member, Time time) override;
  void unload() override;
  void load() override;
  void add_to(sim::StateDigest& digest) const override;

  void join(const JoinRequest& request, JoinResponder respond);
  void sync(Credentials who, const Assignment& assignment, SyncResponder respond);
  ErrorCode heartbeat(Credentials who);
  ErrorCode leave(MemberId id);

  const std::list<Member>& members() const { return members_; }

 private:
  using Why = event::MemberRemoved::Why;

  /// A member id that was returned with MEMBER_ID_REQUIRED, and that has not been used to join yet.
  struct PendingMember {
    PendingMember(ClassicGroup& group, MemberId member_id);

    MemberId id;
    sim::Timer expiry;
  };

  Member* find(MemberId member);
  ErrorCode validate_commit(Credentials who, const Positions& positions,
                            bool in_transaction) override;
  void join_as_static_member(JoinRequest request, JoinResponder respond);
  ErrorCode validate(Credentials who);
  JoinReply join_reply(const Member& member) const;
  static void renew(Member& member, Time time);
  void expire(Member& member);
  void remove(Member& member, Why why);
  void reassign() override { rebalance(); }
  void rebalance();
  void prepare_rebalance();
  void complete_join_if_ready();
  void end_phase();
  void complete_join();
  void store(const Assignment& assignment);

  /// The members in the order in which they joined. The first one is the leader.
  std::list<Member> members_;
  std::list<PendingMember> pending_members_;
  /// The ids of static members that have been replaced.
  std::vector<MemberId> fenced_;

  /// Ends the join phase or the wait for SyncGroup.
  sim::Timer phase_;
  /// How much longer a group that was empty may wait for more members. It is set only during that
  /// wait.
  std::optional<Duration> initial_delay_left_;
  bool joined_during_delay_ = false;
};

}  // namespace idemsim::kafka

// The coordinator's side of the classic group protocol, after GroupMetadataManager, ClassicGroup
// and OffsetMetadataManager in Kafka 4.0. Static members and offset expiry are left out.
#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

#include "models/kafka/settings.hpp"

namespace idemsim::kafka {

enum class GroupState : std::uint8_t { empty, preparing_rebalance, completing_rebalance, stable };

class ClassicGroup {
 public:
  using JoinResponder = std::function<void(JoinReply)>;
  using SyncResponder = std::function<void(SyncReply)>;

  struct Member {
    Member(ClassicGroup& group, MemberId member_id, const JoinRequest& first_request);

    MemberId id;
    JoinRequest request;
    std::vector<Partition> partitions;
    /// Set while the member's request is parked.
    JoinResponder joining;
    SyncResponder syncing;
    bool is_new = true;
    bool owes_sync = false;
    sim::Timer session;
  };

  ClassicGroup(Environment& environment, sim::Process& process, const Settings& settings);

  /// Starts as a stable group in generation 1.
  void begin_with(const std::vector<JoinRequest>& members);

  void join(const JoinRequest& request, JoinResponder respond);
  void sync(Credentials who, const Assignment& assignment, SyncResponder respond);
  ErrorCode heartbeat(Credentials who);
  ErrorCode leave(MemberId id);
  ErrorCode commit(sim::HostId from, Credentials who, const Positions& positions);

  /// The command-line reset, which needs an empty group.
  void reset_offset(Position position);

  /// The broker goes down: timers stop and parked requests are forgotten.
  void unload();
  /// Members and offsets are still there, and every session starts afresh.
  void load();

  /// Stands for skipped heartbeats or commits, the last of which would have arrived at `time`.
  void renew_session(MemberId member, Time time);

  GroupState state() const { return state_; }
  Generation generation() const { return generation_; }
  const std::list<Member>& members() const { return members_; }
  /// The member, if these are its current credentials.
  const Member* current_member(Credentials who) const;
  std::optional<Offset> committed(Partition partition) const { return offsets_[index(partition)]; }
  Time last_rise() const { return last_rise_; }
  std::uint32_t rebalances() const { return rebalances_; }

 private:
  using Why = event::MemberRemoved::Why;

  /// An id that was handed out with MEMBER_ID_REQUIRED.
  struct Invitation {
    Invitation(ClassicGroup& group, MemberId member_id);

    MemberId id;
    sim::Timer expiry;
  };

  Member* find(MemberId member);
  MemberId new_member_id(const sim::Host& host);
  ErrorCode validate(Credentials who);
  JoinReply join_reply(const Member& member) const;
  void renew(Member& member, Time time);
  void expire(Member& member);
  void remove(Member& member, Why why);
  void rebalance();
  void prepare_rebalance();
  void complete_join_if_ready();
  void end_phase();
  void complete_join();
  void store(const Assignment& assignment);

  Environment& environment_;
  sim::Process& process_;
  const Settings& settings_;

  GroupState state_ = GroupState::empty;
  Generation generation_{0};
  /// In order of joining. The first is the leader.
  std::list<Member> members_;
  std::list<Invitation> invitations_;
  /// By host.
  std::vector<std::uint32_t> ids_issued_;

  /// Ends the join phase or the wait for SyncGroup.
  sim::Timer phase_;
  /// While an empty group waits for more members: how much longer it may.
  std::optional<Duration> initial_delay_left_;
  bool joined_during_delay_ = false;

  std::vector<std::optional<Offset>> offsets_;
  std::vector<std::optional<sim::HostId>> last_owners_;
  Time last_rise_;
  std::uint32_t rebalances_ = 0;
};

}  // namespace idemsim::kafka

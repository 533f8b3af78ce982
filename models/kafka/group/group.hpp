// The base class of the coordinator's two group protocols. It keeps the committed offsets,
// following OffsetMetadataManager in Kafka 4.0, and the last owner of each partition.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/kafka/common/settings.hpp"

namespace idemsim::kafka {

enum class GroupState : std::uint8_t {
  empty,
  preparing_rebalance,
  completing_rebalance,
  stable,
  /// Under KIP-848, some member does not own its target assignment yet.
  reconciling,
};

class Group {
 public:
  /// A member and its partitions, as the coordinator sees them.
  struct MemberAssignment {
    const sim::Host* host = nullptr;
    std::uint32_t thread = 0;
    Credentials credentials;
    Partitions partitions;
  };

  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  virtual ~Group() = default;

  /// Starts as a stable group in generation 1.
  virtual void begin_with(const std::vector<JoinRequest>& members) = 0;
  virtual std::vector<MemberAssignment> member_assignments() const = 0;
  virtual std::size_t size() const = 0;
  /// When the member's session would expire. Returns nothing if `who` is not a member's current id
  /// and generation.
  virtual std::optional<Time> session_end(Credentials who) const = 0;
  /// Renews the session in place of skipped heartbeats or commits. `time` is when the last of them
  /// would have arrived.
  virtual void renew_session(MemberId member, Time time) = 0;

  /// Called when the coordinator goes down. Timers stop, and waiting requests are forgotten.
  virtual void unload() = 0;
  /// Called when the coordinator is back. Members and offsets are kept, and every session timeout
  /// starts again.
  virtual void load() = 0;

  /// The coordinator checks neither who owns a partition nor that its offset moves forward.
  ErrorCode commit(sim::HostId from, Credentials who, const Positions& positions);
  /// The offsets of a transaction are checked when they are sent, and stored when it commits.
  ErrorCode validate_transactional_commit(Credentials who, const Positions& positions);
  void store(sim::HostId from, const Positions& positions);
  /// The group must be empty for `reset_offset` and `remove_offsets`.
  void reset_offset(Position position);
  void remove_offsets();

  /// The new partition has no committed offset, and no member gets it until
  /// `assign_new_partitions`.
  virtual void add_a_partition();
  void assign_new_partitions();
  /// How many partitions the assignor knows of.
  int assignable_partitions() const { return assignable_partitions_; }

  MemberId new_member_id(const sim::Host& host);

  GroupState state() const { return state_; }
  Generation generation() const { return generation_; }
  std::optional<Offset> committed(Partition partition) const { return offsets_[index(partition)]; }
  Time last_commit_advance() const { return last_commit_advance_; }
  std::uint32_t rebalances() const { return rebalances_; }
  /// How many commits it has refused from a member whose generation or epoch was out of date.
  std::uint32_t outdated_commits() const { return outdated_commits_; }

  virtual void add_to(sim::StateDigest& digest) const;

 protected:
  Group(Environment& environment, sim::Process& process, const Settings& settings);

  virtual ErrorCode validate_commit(Credentials who, const Positions& positions,
                                    bool in_transaction) = 0;

  /// Called for a group that has members.
  virtual void reassign() = 0;

  void enter(GroupState state);
  void next_generation() { generation_ = Generation{static_cast<std::int32_t>(generation_) + 1}; }
  void count_rebalance() { ++rebalances_; }
  void note_removal(sim::HostId member, event::MemberRemoved::Why why);
  void note_owner(const Partitions& partitions, sim::HostId owner);
  /// Moves a session's timer to `time` plus the timeout.
  static void renew(sim::Timer& session, Duration timeout, Time time);

  Trace::Scoped trace() const { return {environment_.trace, settings_.listener}; }
  sim::Process& process() const { return process_; }
  const Settings& settings() const { return settings_; }

 private:
  void write(Partition partition, std::optional<Offset> offset);
  void expire_offsets();

  Environment& environment_;
  sim::Process& process_;
  const Settings& settings_;

  GroupState state_ = GroupState::empty;
  Generation generation_{0};
  int assignable_partitions_ = settings_.partitions;
  /// How many member ids each host has been given, indexed by host.
  std::vector<std::uint32_t> ids_issued_;
  std::vector<std::optional<Offset>> offsets_;
  std::vector<std::optional<sim::HostId>> last_owners_;
  Time empty_since_;
  /// The time of the last commit, indexed by partition.
  std::vector<Time> last_commits_;
  Time last_commit_advance_;
  std::uint32_t rebalances_ = 0;
  std::uint32_t outdated_commits_ = 0;
};

}  // namespace idemsim::kafka

// What the coordinator keeps of a group under either protocol: its committed offsets, after
// OffsetMetadataManager in Kafka 4.0, and who has held each partition.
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
  /// KIP-848: some member does not yet hold its target.
  reconciling,
};

class Group {
 public:
  /// A member, as the coordinator sees it.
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
  /// When the member's session would expire. Empty unless these are its current credentials.
  virtual std::optional<Time> session_end(Credentials who) const = 0;
  /// Stands for skipped heartbeats or commits, the last of which would have arrived at `time`.
  virtual void renew_session(MemberId member, Time time) = 0;

  /// The broker goes down: timers stop and parked requests are forgotten.
  virtual void unload() = 0;
  /// Members and offsets are still there, and every session starts afresh.
  virtual void load() = 0;

  /// The coordinator checks neither who owns a partition nor that its offset moves forward.
  ErrorCode commit(sim::HostId from, Credentials who, const Positions& positions);
  /// These two need an empty group.
  void reset_offset(Position position);
  void remove_offsets();

  MemberId new_member_id(const sim::Host& host);

  GroupState state() const { return state_; }
  Generation generation() const { return generation_; }
  std::optional<Offset> committed(Partition partition) const { return offsets_[index(partition)]; }
  Time last_commit_advance() const { return last_rise_; }
  std::uint32_t rebalances() const { return rebalances_; }

 protected:
  Group(Environment& environment, sim::Process& process, const Settings& settings);

  virtual ErrorCode admit_commit(Credentials who, const Positions& positions) = 0;

  void enter(GroupState state);
  void next_generation() { generation_ = Generation{static_cast<std::int32_t>(generation_) + 1}; }
  void count_rebalance() { ++rebalances_; }
  void note_removal(sim::HostId member, event::MemberRemoved::Why why);
  void note_owner(const Partitions& partitions, sim::HostId owner);
  /// Moves a session's timer to `time` plus the timeout.
  static void renew(sim::Timer& session, Duration timeout, Time time);

  Trace& trace() const { return environment_.trace; }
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
  /// By host.
  std::vector<std::uint32_t> ids_issued_;
  std::vector<std::optional<Offset>> offsets_;
  std::vector<std::optional<sim::HostId>> last_owners_;
  Time empty_since_;
  /// By partition.
  std::vector<Time> last_commits_;
  Time last_rise_;
  std::uint32_t rebalances_ = 0;
};

}  // namespace idemsim::kafka

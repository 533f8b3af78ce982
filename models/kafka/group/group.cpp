#include "models/kafka/group/group.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "models/common/periodic.hpp"

namespace idemsim::kafka {

Group::Group(Environment& environment, sim::Process& process, const Settings& settings)
    : environment_(environment),
      process_(process),
      settings_(settings),
      offsets_(index(settings.partitions),
               settings.offsets_committed ? std::optional(Offset{0}) : std::nullopt),
      last_owners_(index(settings.partitions)),
      last_commits_(index(settings.partitions)) {}

MemberId Group::new_member_id(const sim::Host& host) {
  ids_issued_.resize(std::max(ids_issued_.size(), index(host.id()) + 1));
  const std::uint32_t issued_before = ids_issued_[index(host.id())]++;
  const std::uint64_t key = sim::key_of(host.key(), issued_before);
  // Setting the lowest bit keeps the id from being MemberId::none.
  return MemberId{environment_.network.random.bits(key) | 1U};
}

void Group::add_a_partition() {
  offsets_.emplace_back();
  last_owners_.emplace_back();
  last_commits_.push_back(process_.now());
}

void Group::assign_new_partitions() {
  const auto partitions = static_cast<int>(offsets_.size());
  if (std::exchange(assignable_partitions_, partitions) != partitions && size() > 0) reassign();
}

void Group::write(Partition partition, std::optional<Offset> offset) {
  const auto before = std::exchange(offsets_[index(partition)], offset);
  environment_.activity().note_change();
  if (settings_.listener == 0)
    environment_.meter.lag -= offset.value_or(Offset{0}) - before.value_or(Offset{0});
}

ErrorCode Group::commit(sim::HostId from, Credentials who, const Positions& positions) {
  if (state_ != GroupState::empty || who.generation != Generation::none) {
    const ErrorCode error = validate_commit(who, positions, false);
    if (error == ErrorCode::illegal_generation || error == ErrorCode::stale_member_epoch)
      ++outdated_commits_;
    if (error != ErrorCode::none) return error;
  }
  store(from, positions);
  return ErrorCode::none;
}

ErrorCode Group::validate_transactional_commit(Credentials who, const Positions& positions) {
  return validate_commit(who, positions, true);
}

void Group::store(sim::HostId from, const Positions& positions) {
  for (const auto& [partition, offset] : positions) {
    const auto before = committed(partition);
    last_commits_[index(partition)] = process_.now();
    if (before == offset) continue;
    write(partition, offset);
    if (offset > before.value_or(Offset{0})) last_commit_advance_ = process_.now();
    trace().emit(event::OffsetCommitted{from, partition, before.value_or(Offset{0}), offset});
  }
}

void Group::reset_offset(Position position) {
  require(state_ == GroupState::empty, "offsets are reset only in an empty group");
  write(position.partition, position.offset);
  last_commits_[index(position.partition)] = process_.now();
  trace().emit(event::OffsetReset{position.partition, position.offset});
}

void Group::remove_offsets() {
  require(state_ == GroupState::empty, "offsets are removed only from an empty group");
  for (int number = 0; number < std::ssize(offsets_); ++number)
    write(Partition{number}, std::nullopt);
}

// A classic group's offsets expire once the group has been empty for the retention period. In an
// empty KIP-848 group, the period runs from each partition's last commit. Java's auto-commit
// commits even while idle, so with it the last commit is when the group became empty.
void Group::expire_offsets() {
  const BrokerSettings& broker = settings_.broker;
  const bool commits_while_idle =
      settings_.consumer.auto_commit && settings_.client.kind != ClientKind::librdkafka;
  const bool counts_from_empty =
      settings_.consumer.protocol == GroupProtocol::classic || commits_while_idle;
  bool any = false;
  for (int number = 0; number < std::ssize(offsets_); ++number) {
    const Time due = (counts_from_empty ? empty_since_ : last_commits_[index(number)]) +
                     broker.offsets_retention;
    if (next_due_time({}, broker.offsets_retention_check, std::max(due, empty_since_)) >=
        process_.now())
      continue;
    any = any || committed(Partition{number});
    write(Partition{number}, std::nullopt);
  }
  if (any) trace().emit(event::OffsetsExpired{});
}

// Offsets are expired only when a member joins an empty group, because nothing reads them before
// then.
void Group::enter(GroupState state) {
  if (state_ == GroupState::empty && state != GroupState::empty) expire_offsets();
  if (state_ != GroupState::empty && state == GroupState::empty) empty_since_ = process_.now();
  state_ = state;
}

void Group::note_removal(sim::HostId member, event::MemberRemoved::Why why) {
  if (why != event::MemberRemoved::Why::left) ++environment_.meter.session_evictions;
  trace().emit(event::MemberRemoved{member, why});
}

void Group::note_owner(const Partitions& partitions, sim::HostId owner) {
  for (const Partition partition : partitions) {
    const auto before = std::exchange(last_owners_[index(partition)], owner);
    if (before && *before != owner) trace().emit(event::PartitionMoved{partition, *before, owner});
  }
}

void Group::renew(sim::Timer& session, Duration timeout, Time time) {
  // Skipped heartbeats may already have moved the deadline further ahead.
  const bool later_already =
      session.armed() && session.due() > time + timeout && session.lane() == sim::Lane::background;
  if (!later_already) session.arm_periodic(time + timeout);
}

void Group::add_to(sim::StateDigest& digest) const {
  // Each member's generation is added as its distance from this one.
  digest.leave_out(generation_);
  // These only go into the story and the result, or set the deadline, as `states_passed_by` allows
  // for.
  digest.leave_out(last_owners_, rebalances_, outdated_commits_, last_commit_advance_);

  const Duration retention = settings_.broker.offsets_retention;
  digest.add(state_, offsets_, assignable_partitions_);
  if (state_ == GroupState::empty) digest.add_wait(empty_since_ + retention);
  if (settings_.consumer.protocol == GroupProtocol::classic) return;
  // These counts decide the next member ids, by which the broker's range assignor ranks members.
  if (settings_.consumer.assignor == Assignor::range) digest.add(ids_issued_);
  for (const Time committed_at : last_commits_) digest.add_wait(committed_at + retention);
}

}  // namespace idemsim::kafka

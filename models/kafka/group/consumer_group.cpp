#include "models/kafka/group/consumer_group.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/require.hpp"
#include "models/kafka/common/digests.hpp"
#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

// The broker's range assignor sorts members by instance id, or else by member id. A KIP-848 member
// id is random, whereas a classic one begins with the client id.
bool ranks_by_member_id(const ConsumerSettings& consumer) {
  return consumer.assignor == Assignor::range && !consumer.is_static;
}

}  // namespace

ConsumerGroup::Member::Member(ConsumerGroup& group, JoinRequest first_request)
    : id(first_request.credentials.member),
      request(std::move(first_request)),
      session(group.process(), [&group, this] { group.remove(*this, Why::session_expired); }),
      revocation(group.process(), [&group, this] { group.remove(*this, Why::missed_rebalance); }) {}

ConsumerGroup::ConsumerGroup(Environment& environment, sim::Process& process,
                             const Settings& settings)
    : Group(environment, process, settings), owners_(index(settings.partitions)) {}

void ConsumerGroup::begin_with(const std::vector<JoinRequest>& members) {
  if (members.empty()) return;
  std::vector<MemberId> ids;
  ids.reserve(members.size());
  for (const JoinRequest& request : members) ids.push_back(new_member_id(*request.host));
  // The first members are alike, so the one with the lowest id may as well be the one named first.
  if (ranks_by_member_id(settings().consumer)) std::ranges::sort(ids);
  auto id = ids.begin();
  for (JoinRequest request : members) {
    request.credentials.member = *id++;
    const Member& member = members_.emplace_back(*this, std::move(request));
    renew_session(member.id, process().now());
  }
  compute_target_assignment();
  for (Member& member : members_) reconcile(member, {});
  enter(GroupState::stable);
}

std::vector<Group::MemberAssignment> ConsumerGroup::member_assignments() const {
  std::vector<MemberAssignment> all;
  all.reserve(members_.size());
  for (const Member& member : members_) {
    all.push_back({.host = member.request.host,
                   .thread = member.request.thread,
                   .credentials = {member.id, member.epoch},
                   .partitions = member.assigned});
  }
  return all;
}

ConsumerGroup::Member* ConsumerGroup::find(MemberId id) {
  const auto found = std::ranges::find(members_, id, &Member::id);
  return found == members_.end() ? nullptr : &*found;
}

std::optional<Time> ConsumerGroup::session_end(Credentials who) const {
  const auto found = std::ranges::find(members_, who.member, &Member::id);
  if (found == members_.end() || found->epoch != who.generation || found->left_temporarily)
    return std::nullopt;
  return found->session.due();
}

void ConsumerGroup::renew_session(MemberId member, Time time) {
  Member& renewed = *find(member);
  renew(renewed.session, renewed.request.session_timeout, time);
}

ConsumerGroup::Member* ConsumerGroup::admit(const GroupHeartbeat& request) {
  const auto known = std::ranges::find_if(members_, [&request](const Member& each) {
    return each.id == request.credentials.member || request.is_instance_of(each.request);
  });
  if (known == members_.end()) {
    Member& member = members_.emplace_back(*this, request);
    trace().emit(event::MemberJoined{request.host->id()});
    reassign();
    return &member;
  }
  if (known->id != request.credentials.member && !known->left_temporarily) return nullptr;
  known->id = request.credentials.member;
  if (std::exchange(known->left_temporarily, false))
    trace().emit(event::MemberReplaced{request.host->id()});
  return &*known;
}

GroupHeartbeatReply ConsumerGroup::heartbeat(const GroupHeartbeat& request) {
  const auto& [id, epoch] = request.credentials;
  const Partitions& reported = request.owned.partitions;
  Member* member = epoch == Generation::none ? admit(request) : find(id);
  if (member == nullptr) {
    return {epoch == Generation::none ? ErrorCode::unreleased_instance_id
                                      : ErrorCode::unknown_member_id};
  }
  // The previous epoch is accepted too, because the reply that raised the epoch may have been lost.
  const bool missed_a_reply =
      epoch == member->previous_epoch && std::ranges::includes(member->assigned, reported);
  if (member->left_temporarily ||
      (epoch != Generation::none && epoch != member->epoch && !missed_a_reply)) {
    return {ErrorCode::fenced_member_epoch};
  }

  renew_session(id, process().now());
  if (state() != GroupState::stable) {
    reconcile(*member, reported);
    update_state();
  }
  return {ErrorCode::none, member->epoch, member->assigned};
}

void ConsumerGroup::add_a_partition() {
  Group::add_a_partition();
  owners_.emplace_back();
}

void ConsumerGroup::reassign() {
  compute_target_assignment();
  update_state();
}

void ConsumerGroup::compute_target_assignment() {
  next_generation();
  std::vector<Subscriber> subscribers;
  subscribers.reserve(members_.size());
  for (const Member& member : members_) {
    Subscriber& subscriber =
        subscribers.emplace_back(Subscriber{.member = member.id, .owned = {member.target}});
    if (ranks_by_member_id(settings().consumer)) continue;
    subscriber.client_id = member.request.host->name();
    subscriber.thread = member.request.thread;
  }
  for (MemberPartitions& entry :
       assign(settings().consumer.assignor, std::move(subscribers), assignable_partitions())) {
    find(entry.member)->target = std::move(entry.partitions);
  }
}

// A member that must revoke partitions keeps its epoch until it has done so. Then it moves to the
// group's epoch, and gets those partitions of its target that no other member owns.
void ConsumerGroup::reconcile(Member& member, const Partitions& reported) {
  const auto still_holds = [&reported](const Partitions& partitions) {
    return std::ranges::find_first_of(partitions, reported) != partitions.end();
  };
  if (still_holds(member.revoking)) return;
  release(member.revoking);
  member.revocation.cancel();

  Partitions kept;
  std::ranges::set_intersection(member.assigned, member.target, std::back_inserter(kept));
  std::ranges::set_difference(member.assigned, member.target, std::back_inserter(member.revoking));
  member.assigned = std::move(kept);
  if (still_holds(member.revoking)) {
    return member.revocation.arm(process().now() + member.request.rebalance_timeout);
  }
  release(member.revoking);

  if (member.epoch != generation())
    member.previous_epoch = std::exchange(member.epoch, generation());
  for (const Partition partition : member.target) {
    if (owners_[index(partition)].member != nullptr) continue;
    owners_[index(partition)] = {&member, member.epoch};
    member.assigned.push_back(partition);
  }
  std::ranges::sort(member.assigned);
  for (const Partition partition : member.assigned)
    require(owners_[index(partition)].member == &member,
            "a member is told only of partitions that no other holds");
  note_owner(member.assigned, member.request.host->id());
}

void ConsumerGroup::release(Partitions& partitions) {
  for (const Partition partition : partitions) owners_[index(partition)] = {};
  partitions.clear();
}

void ConsumerGroup::update_state() {
  const bool reconciled = std::ranges::all_of(members_, [this](const Member& member) {
    return member.epoch == generation() && member.assigned == member.target &&
           member.revoking.empty();
  });
  if (members_.empty()) return enter(GroupState::empty);
  if (reconciled && state() == GroupState::reconciling) count_rebalance();
  if (!reconciled && state() != GroupState::reconciling) trace().emit(event::RebalanceBegan{});
  enter(reconciled ? GroupState::stable : GroupState::reconciling);
}

void ConsumerGroup::leave(MemberId id) {
  Member* member = find(id);
  if (member == nullptr) return;
  if (!member->request.is_static) return remove(*member, Why::left);
  member->left_temporarily = true;
  release(member->revoking);
  member->revocation.cancel();
}

void ConsumerGroup::remove(Member& member, Why why) {
  note_removal(member.request.host->id(), why);
  release(member.assigned);
  release(member.revoking);
  members_.remove_if([&member](const Member& each) { return &each == &member; });
  reassign();
}

// The state of the group does not matter for a commit. The commit must carry the member's current
// epoch. KIP-1251 also accepts an older epoch for a partition that the member has owned since then.
ErrorCode ConsumerGroup::validate_commit(Credentials who, const Positions& positions,
                                         bool /*in_transaction*/) {
  const Member* member = find(who.member);
  if (member == nullptr) return ErrorCode::unknown_member_id;
  const bool held_since = std::ranges::all_of(positions, [&](const Position& position) {
    const Ownership& ownership = owners_[index(position.partition)];
    return ownership.member == member && ownership.since <= who.generation;
  });
  const bool older_epoch_accepted =
      settings().broker.accepts_older_epochs && who.generation < member->epoch && held_since;
  const bool accepted = who.generation == member->epoch || older_epoch_accepted;
  return accepted && !member->left_temporarily ? ErrorCode::none : ErrorCode::stale_member_epoch;
}

void ConsumerGroup::unload() {
  for (Member& member : members_) {
    member.session.cancel();
    member.revocation.cancel();
  }
}

void ConsumerGroup::load() {
  for (Member& member : members_) {
    renew_session(member.id, process().now());
    if (!member.revoking.empty())
      member.revocation.arm(process().now() + member.request.rebalance_timeout);
  }
}

void ConsumerGroup::add_to(sim::StateDigest& digest) const {
  Group::add_to(digest);
  digest.add(members_.size());
  for (const Member& member : members_) {
    add_member_id(digest, member.id);
    if (ranks_by_member_id(settings().consumer)) digest.add(member.id);
    add_generation(digest, member.epoch, generation());
    add_generation(digest, member.previous_epoch, generation());
    digest.add(member.request.host->id(), member.request.thread, member.target, member.assigned,
               member.revoking, member.left_temporarily);
    digest.add_periodic_wait(member.session.armed() ? member.session.due() : Time());
    // The scheduler adds the timer.
    digest.leave_out(member.revocation);
  }
  for (const Ownership& owner : owners_)
    add_generation(digest, owner.member != nullptr ? owner.since : Generation::none, generation());
}

}  // namespace idemsim::kafka

#include "models/kafka/group/classic_group.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "models/kafka/common/digests.hpp"
#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

// How long a member may wait in its very first join (classicGroupNewMemberJoinTimeoutMs).
constexpr Duration new_member_join_timeout = 5min;

Duration rebalance_timeout_of(const std::list<ClassicGroup::Member>& members) {
  Duration longest{};
  for (const auto& member : members) longest = std::max(longest, member.request.rebalance_timeout);
  return longest;
}

std::vector<Subscriber> subscribers_of(const std::list<ClassicGroup::Member>& members) {
  std::vector<Subscriber> subscribers;
  subscribers.reserve(members.size());
  for (const auto& member : members)
    subscribers.push_back({.client_id = member.request.host->name(),
                           .member = member.id,
                           .thread = member.request.thread,
                           .owned = member.request.owned});
  return subscribers;
}

}  // namespace

ClassicGroup::Member::Member(ClassicGroup& group, MemberId member_id, JoinRequest first_request)
    : id(member_id),
      request(std::move(first_request)),
      session(group.process(), [&group, this] { group.expire(*this); }) {}

ClassicGroup::PendingMember::PendingMember(ClassicGroup& group, MemberId member_id)
    : id(member_id), expiry(group.process(), [&group, member_id] {
        ClassicGroup& owner = group;  // Erasing destroys this lambda and its captures.
        std::erase_if(group.pending_members_,
                      [member_id](const PendingMember& each) { return each.id == member_id; });
        owner.complete_join_if_ready();
      }) {}

ClassicGroup::ClassicGroup(Environment& environment, sim::Process& process,
                           const Settings& settings)
    : Group(environment, process, settings), phase_(process, [this] { end_phase(); }) {}

void ClassicGroup::begin_with(const std::vector<JoinRequest>& members) {
  if (members.empty()) return;
  for (const JoinRequest& request : members) {
    Member& member = members_.emplace_back(*this, new_member_id(*request.host), request);
    member.is_new = false;
    renew(member, process().now());
  }
  next_generation();
  store(assign(settings().consumer.assignor, subscribers_of(members_), assignable_partitions()));
}

ClassicGroup::Member* ClassicGroup::find(MemberId member) {
  const auto found = std::ranges::find(members_, member, &Member::id);
  return found == members_.end() ? nullptr : &*found;
}

std::vector<Group::MemberAssignment> ClassicGroup::member_assignments() const {
  std::vector<MemberAssignment> all;
  all.reserve(members_.size());
  for (const Member& member : members_) {
    all.push_back({.host = member.request.host,
                   .thread = member.request.thread,
                   .credentials = {member.id, generation()},
                   .partitions = member.partitions});
  }
  return all;
}

std::optional<Time> ClassicGroup::session_end(Credentials who) const {
  const auto found = std::ranges::find(members_, who.member, &Member::id);
  if (found == members_.end() || who.generation != generation()) return std::nullopt;
  return found->session.due();
}

ErrorCode ClassicGroup::validate(Credentials who) {
  if (find(who.member) == nullptr) {
    return std::ranges::count(fenced_, who.member) > 0 ? ErrorCode::fenced_instance_id
                                                       : ErrorCode::unknown_member_id;
  }
  return who.generation == generation() ? ErrorCode::none : ErrorCode::illegal_generation;
}

JoinReply ClassicGroup::join_reply(const Member& member) const {
  JoinReply reply{ErrorCode::none, {member.id, generation()}, {}};
  if (&member == &members_.front()) reply.members = subscribers_of(members_);
  return reply;
}

void ClassicGroup::join(const JoinRequest& request, JoinResponder respond) {
  const MemberId id = request.credentials.member;
  if (id == MemberId::none && request.is_static)
    return join_as_static_member(request, std::move(respond));
  if (id == MemberId::none) {
    PendingMember& pending = pending_members_.emplace_back(*this, new_member_id(*request.host));
    pending.expiry.arm(process().now() + request.session_timeout);
    return respond({ErrorCode::member_id_required, {pending.id, Generation::none}, {}});
  }

  Member* member = find(id);
  if (std::erase_if(pending_members_, [id](const PendingMember& each) { return each.id == id; }) >
      0) {
    member = &members_.emplace_back(*this, id, request);
    member->session.arm(process().now() + new_member_join_timeout);
    joined_during_delay_ = true;
    trace().emit(event::MemberJoined{request.host->id()});
  } else if (member == nullptr) {
    return respond({validate(request.credentials), {}, {}});
  } else if (state() != GroupState::preparing_rebalance &&
             request.credentials == member->request.credentials &&
             request.owned == member->request.owned &&
             (state() == GroupState::completing_rebalance || member != &members_.front())) {
    // If the join request has not changed, the member missed its reply, so the reply is sent again.
    return respond(join_reply(*member));
  }
  member->request = request;
  member->joining = std::move(respond);
  rebalance();
}

// A static member gets its id without MEMBER_ID_REQUIRED. If it returns to a stable group, it
// replaces its old member and there is no rebalance.
void ClassicGroup::join_as_static_member(JoinRequest request, JoinResponder respond) {
  const MemberId id = new_member_id(*request.host);
  request.credentials.member = id;
  const auto old = std::ranges::find_if(
      members_, [&request](const Member& each) { return request.is_instance_of(each.request); });
  if (old == members_.end()) {
    pending_members_.emplace_back(*this, id);
    return join(request, std::move(respond));
  }

  fenced_.push_back(old->id);
  old->id = id;
  if (old->joining) std::exchange(old->joining, nullptr)({ErrorCode::fenced_instance_id, {}, {}});
  if (old->syncing) std::exchange(old->syncing, nullptr)({ErrorCode::fenced_instance_id, {}});
  trace().emit(event::MemberReplaced{request.host->id()});
  old->request = request;
  renew(*old, process().now());
  if (state() == GroupState::stable) return respond({ErrorCode::none, {id, generation()}, {}});
  old->joining = std::move(respond);
  rebalance();
}

void ClassicGroup::sync(Credentials who, const Assignment& assignment, SyncResponder respond) {
  if (const ErrorCode error = validate(who); error != ErrorCode::none) return respond({error, {}});
  if (state() == GroupState::preparing_rebalance) {
    return respond({ErrorCode::rebalance_in_progress, {}});
  }

  Member& member = *find(who.member);
  member.sync_pending = false;
  member.syncing = std::move(respond);
  if (state() == GroupState::completing_rebalance && &member == &members_.front()) {
    store(assignment);
    count_rebalance();
  }
  if (state() != GroupState::stable) return;

  for (Member& each : members_) {
    if (!each.syncing) continue;
    renew(each, process().now());
    std::exchange(each.syncing, nullptr)({ErrorCode::none, each.partitions});
  }
  if (std::ranges::none_of(members_, &Member::sync_pending)) phase_.cancel();
}

void ClassicGroup::store(const Assignment& assignment) {
  enter(GroupState::stable);
  std::vector<bool> is_assigned(index(assignable_partitions()));
  for (Member& member : members_) {
    const auto entry = std::ranges::find(assignment, member.id, &MemberPartitions::member);
    member.partitions = entry == assignment.end() ? std::vector<Partition>() : entry->partitions;
    for (const Partition partition : member.partitions) {
      require(!is_assigned[index(partition)], "a generation gives a partition to one member");
      is_assigned[index(partition)] = true;
    }
    note_owner(member.partitions, member.request.host->id());
  }
}

ErrorCode ClassicGroup::heartbeat(Credentials who) {
  if (const ErrorCode error = validate(who); error != ErrorCode::none) return error;
  renew(*find(who.member), process().now());
  return state() == GroupState::preparing_rebalance ? ErrorCode::rebalance_in_progress
                                                    : ErrorCode::none;
}

ErrorCode ClassicGroup::leave(MemberId id) {
  if (std::erase_if(pending_members_, [id](const PendingMember& each) { return each.id == id; }) >
      0) {
    complete_join_if_ready();
    return ErrorCode::none;
  }
  Member* member = find(id);
  if (member == nullptr) return ErrorCode::unknown_member_id;
  remove(*member, Why::left);
  rebalance();
  return ErrorCode::none;
}

ErrorCode ClassicGroup::validate_commit(Credentials who, const Positions& /*positions*/,
                                        bool in_transaction) {
  if (const ErrorCode error = validate(who); error != ErrorCode::none || in_transaction)
    return error;
  if (state() == GroupState::completing_rebalance) return ErrorCode::rebalance_in_progress;
  renew(*find(who.member), process().now());
  return ErrorCode::none;
}

void ClassicGroup::renew_session(MemberId member, Time time) { renew(*find(member), time); }

void ClassicGroup::renew(Member& member, Time time) {
  Group::renew(member.session, member.request.session_timeout, time);
}

void ClassicGroup::expire(Member& member) {
  if (!member.is_new && (member.joining || member.syncing)) return;
  remove(member, Why::session_expired);
  rebalance();
}

void ClassicGroup::remove(Member& member, Why why) {
  note_removal(member.request.host->id(), why);
  if (member.joining) member.joining({ErrorCode::unknown_member_id, {}, {}});
  if (member.syncing) member.syncing({ErrorCode::unknown_member_id, {}});
  members_.remove_if([&member](const Member& each) { return &each == &member; });
}

void ClassicGroup::rebalance() {
  if (state() != GroupState::preparing_rebalance) prepare_rebalance();
  complete_join_if_ready();
}

void ClassicGroup::prepare_rebalance() {
  for (Member& member : members_) {
    member.sync_pending = false;
    if (!member.syncing) continue;
    renew(member, process().now());
    std::exchange(member.syncing, nullptr)({ErrorCode::rebalance_in_progress, {}});
  }

  Duration wait = rebalance_timeout_of(members_);
  if (state() == GroupState::empty) {
    const Duration delay = settings().broker.initial_rebalance_delay;
    initial_delay_left_ = std::max(wait - delay, Duration::zero());
    joined_during_delay_ = false;
    wait = delay;
  }
  enter(GroupState::preparing_rebalance);
  phase_.arm(process().now() + wait);
  trace().emit(event::RebalanceBegan{});
}

void ClassicGroup::complete_join_if_ready() {
  const auto has_joined = [](const Member& member) { return member.joining != nullptr; };
  if (state() == GroupState::preparing_rebalance && !initial_delay_left_ &&
      pending_members_.empty() && std::ranges::all_of(members_, has_joined)) {
    complete_join();
  }
}

void ClassicGroup::end_phase() {
  if (initial_delay_left_ > Duration::zero() && std::exchange(joined_during_delay_, false)) {
    const Duration delay =
        std::min(settings().broker.initial_rebalance_delay, *initial_delay_left_);
    *initial_delay_left_ -= delay;
    return phase_.arm(process().now() + delay);
  }

  const bool joining = state() == GroupState::preparing_rebalance;
  for (auto next = members_.begin(); next != members_.end();) {
    Member& member = *next++;
    // A static member that does not rejoin is removed only when its session expires.
    const bool missed_join = !member.joining && !member.request.is_static;
    if (joining ? missed_join : member.sync_pending) remove(member, Why::missed_rebalance);
  }
  if (joining) {
    complete_join();
  } else {
    rebalance();
  }
}

void ClassicGroup::complete_join() {
  initial_delay_left_.reset();
  const auto leader =
      std::ranges::find_if(members_, [](const Member& each) { return each.joining != nullptr; });
  if (leader != members_.end()) {
    members_.splice(members_.begin(), members_, leader);
  } else if (!members_.empty()) {
    return phase_.arm(process().now() + rebalance_timeout_of(members_));
  }
  next_generation();
  if (members_.empty()) {
    enter(GroupState::empty);
    return phase_.cancel();
  }

  enter(GroupState::completing_rebalance);
  for (Member& member : members_) {
    member.is_new = false;
    member.sync_pending = true;
    if (!member.joining) continue;
    renew(member, process().now());
    std::exchange(member.joining, nullptr)(join_reply(member));
  }
  phase_.arm(process().now() + rebalance_timeout_of(members_));
}

void ClassicGroup::unload() {
  phase_.cancel();
  initial_delay_left_.reset();
  pending_members_.clear();
  // The coordinator persists a member only after its first rebalance, so new members are lost.
  members_.remove_if([](const Member& member) { return member.is_new; });
  for (Member& member : members_) {
    member.joining = nullptr;
    member.syncing = nullptr;
    member.sync_pending = false;
    member.session.cancel();
  }
}

void ClassicGroup::load() {
  for (Member& member : members_) renew(member, process().now());
  if (state() == GroupState::preparing_rebalance || state() == GroupState::completing_rebalance) {
    prepare_rebalance();
    complete_join_if_ready();
  }
}

void ClassicGroup::add_to(sim::StateDigest& digest) const {
  // The scheduler adds the timer.
  digest.leave_out(phase_);

  Group::add_to(digest);
  digest.add(members_.size(), pending_members_.size());
  for (const Member& member : members_) {
    add_member_id(digest, member.id);
    add_claims(digest, member.request.credentials, member.request.owned, generation());
    digest.add(member.request.host->id(), member.request.thread, member.partitions,
               member.joining != nullptr, member.syncing != nullptr, member.is_new,
               member.sync_pending);
    digest.add_periodic_wait(member.session.armed() ? member.session.due() : Time());
  }
  for (const PendingMember& pending : pending_members_) {
    add_member_id(digest, pending.id);
    // The scheduler adds the timer.
    digest.leave_out(pending.expiry);
  }
  for (const MemberId fenced : fenced_) add_member_id(digest, fenced);
  if (initial_delay_left_) digest.add(initial_delay_left_->count(), joined_during_delay_);
}

}  // namespace idemsim::kafka

#include "models/kafka/classic_group.hpp"

#include <algorithm>
#include <utility>

#include "models/kafka/placement.hpp"
#include "sim/require.hpp"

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
    subscribers.push_back({member.request.host->name(), member.id});
  return subscribers;
}

}  // namespace

ClassicGroup::Member::Member(ClassicGroup& group, MemberId member_id,
                             const JoinRequest& first_request)
    : id(member_id),
      request(first_request),
      session(group.process_, [&group, this] { group.expire(*this); }) {}

ClassicGroup::Invitation::Invitation(ClassicGroup& group, MemberId member_id)
    : id(member_id), expiry(group.process_, [&group, member_id] {
        ClassicGroup& survivor = group;  // The erasure destroys this function.
        std::erase_if(group.invitations_,
                      [member_id](const Invitation& each) { return each.id == member_id; });
        survivor.complete_join_if_ready();
      }) {}

ClassicGroup::ClassicGroup(Environment& environment, sim::Process& process,
                           const Settings& settings)
    : environment_(environment),
      process_(process),
      settings_(settings),
      phase_(process, [this] { end_phase(); }),
      offsets_(index(settings.partitions),
               settings.offsets_committed ? std::optional(Offset{0}) : std::nullopt),
      last_owners_(index(settings.partitions)) {}

void ClassicGroup::begin_with(const std::vector<JoinRequest>& members) {
  if (members.empty()) return;
  for (const JoinRequest& request : members) {
    Member& member = members_.emplace_back(*this, new_member_id(*request.host), request);
    member.is_new = false;
    renew(member, process_.now());
  }
  generation_ = Generation{1};
  store(assign(settings_.consumer.assignor, subscribers_of(members_), settings_.partitions));
}

ClassicGroup::Member* ClassicGroup::find(MemberId member) {
  const auto found = std::ranges::find(members_, member, &Member::id);
  return found == members_.end() ? nullptr : &*found;
}

const ClassicGroup::Member* ClassicGroup::current_member(Credentials who) const {
  const auto found = std::ranges::find(members_, who.member, &Member::id);
  return found == members_.end() || who.generation != generation_ ? nullptr : &*found;
}

MemberId ClassicGroup::new_member_id(const sim::Host& host) {
  ids_issued_.resize(std::max(ids_issued_.size(), index(host.id()) + 1));
  const std::uint64_t key = sim::key_of(host.key(), ids_issued_[index(host.id())]++);
  return MemberId{environment_.network.random.bits(key) | 1U};
}

ErrorCode ClassicGroup::validate(Credentials who) {
  if (find(who.member) == nullptr) return ErrorCode::unknown_member_id;
  return who.generation == generation_ ? ErrorCode::none : ErrorCode::illegal_generation;
}

JoinReply ClassicGroup::join_reply(const Member& member) const {
  JoinReply reply{ErrorCode::none, {member.id, generation_}, {}};
  if (&member == &members_.front()) reply.members = subscribers_of(members_);
  return reply;
}

void ClassicGroup::join(const JoinRequest& request, JoinResponder respond) {
  const MemberId id = request.credentials.member;
  if (id == MemberId::none) {
    Invitation& invitation = invitations_.emplace_back(*this, new_member_id(*request.host));
    invitation.expiry.arm(process_.now() + request.session_timeout);
    return respond({ErrorCode::member_id_required, {invitation.id, Generation::none}, {}});
  }

  Member* member = find(id);
  if (std::erase_if(invitations_, [id](const Invitation& each) { return each.id == id; }) > 0) {
    member = &members_.emplace_back(*this, id, request);
    member->session.arm(process_.now() + new_member_join_timeout);
    joined_during_delay_ = true;
    environment_.trace.emit(event::MemberJoined{request.host->id()});
  } else if (member == nullptr) {
    return respond({ErrorCode::unknown_member_id, {}, {}});
  } else if (state_ != GroupState::preparing_rebalance &&
             request.credentials == member->request.credentials &&
             (state_ == GroupState::completing_rebalance || member != &members_.front())) {
    // An unchanged join means that the member missed its reply.
    return respond(join_reply(*member));
  }
  member->request = request;
  member->joining = std::move(respond);
  rebalance();
}

void ClassicGroup::sync(Credentials who, const Assignment& assignment, SyncResponder respond) {
  if (const ErrorCode error = validate(who); error != ErrorCode::none) return respond({error, {}});
  if (state_ == GroupState::preparing_rebalance) {
    return respond({ErrorCode::rebalance_in_progress, {}});
  }

  Member& member = *find(who.member);
  member.owes_sync = false;
  member.syncing = std::move(respond);
  if (state_ == GroupState::completing_rebalance && &member == &members_.front()) {
    store(assignment);
    ++rebalances_;
  }
  if (state_ != GroupState::stable) return;

  for (Member& each : members_) {
    if (!each.syncing) continue;
    renew(each, process_.now());
    std::exchange(each.syncing, nullptr)({ErrorCode::none, each.partitions});
  }
  if (std::ranges::none_of(members_, &Member::owes_sync)) phase_.cancel();
}

void ClassicGroup::store(const Assignment& assignment) {
  state_ = GroupState::stable;
  for (Member& member : members_) {
    const auto share = std::ranges::find(assignment, member.id, &Share::member);
    member.partitions = share == assignment.end() ? std::vector<Partition>() : share->partitions;

    const sim::HostId owner = member.request.host->id();
    for (const Partition partition : member.partitions) {
      const auto before = std::exchange(last_owners_[index(partition)], owner);
      if (before && *before != owner) {
        environment_.trace.emit(event::PartitionMoved{partition, *before, owner});
      }
    }
  }
}

ErrorCode ClassicGroup::heartbeat(Credentials who) {
  if (const ErrorCode error = validate(who); error != ErrorCode::none) return error;
  renew(*find(who.member), process_.now());
  return state_ == GroupState::preparing_rebalance ? ErrorCode::rebalance_in_progress
                                                   : ErrorCode::none;
}

ErrorCode ClassicGroup::leave(MemberId id) {
  if (std::erase_if(invitations_, [id](const Invitation& each) { return each.id == id; }) > 0) {
    complete_join_if_ready();
    return ErrorCode::none;
  }
  Member* member = find(id);
  if (member == nullptr) return ErrorCode::unknown_member_id;
  remove(*member, Why::left);
  rebalance();
  return ErrorCode::none;
}

// The coordinator checks neither who owns a partition nor that its offset moves forward.
ErrorCode ClassicGroup::commit(sim::HostId from, Credentials who, const Positions& positions) {
  if (state_ != GroupState::empty || who.generation != Generation::none) {
    if (const ErrorCode error = validate(who); error != ErrorCode::none) return error;
    if (state_ == GroupState::completing_rebalance) return ErrorCode::rebalance_in_progress;
    renew(*find(who.member), process_.now());
  }
  for (const auto& [partition, offset] : positions) {
    const auto before = std::exchange(offsets_[index(partition)], offset);
    if (before == offset) continue;
    if (offset > before.value_or(Offset{0})) last_rise_ = process_.now();
    environment_.trace.emit(
        event::OffsetCommitted{from, partition, before.value_or(Offset{0}), offset});
  }
  return ErrorCode::none;
}

void ClassicGroup::reset_offset(Position position) {
  require(state_ == GroupState::empty, "offsets are reset only in an empty group");
  offsets_[index(position.partition)] = position.offset;
  environment_.trace.emit(event::OffsetReset{position.partition, position.offset});
}

void ClassicGroup::renew_session(MemberId member, Time time) { renew(*find(member), time); }

void ClassicGroup::renew(Member& member, Time time) {
  const Time deadline = time + member.request.session_timeout;
  // Skipping may have moved the deadline ahead already.
  const bool later_already = member.session.armed() && member.session.due() > deadline &&
                             member.session.lane() == sim::Lane::background;
  if (!later_already) member.session.arm_on_grid(deadline);
}

void ClassicGroup::expire(Member& member) {
  if (!member.is_new && (member.joining || member.syncing)) return;
  remove(member, Why::session_expired);
  rebalance();
}

void ClassicGroup::remove(Member& member, Why why) {
  environment_.trace.emit(event::MemberRemoved{member.request.host->id(), why});
  if (member.joining) member.joining({ErrorCode::unknown_member_id, {}, {}});
  if (member.syncing) member.syncing({ErrorCode::unknown_member_id, {}});
  members_.remove_if([&member](const Member& each) { return &each == &member; });
}

void ClassicGroup::rebalance() {
  if (state_ != GroupState::preparing_rebalance) prepare_rebalance();
  complete_join_if_ready();
}

void ClassicGroup::prepare_rebalance() {
  for (Member& member : members_) {
    member.owes_sync = false;
    if (!member.syncing) continue;
    renew(member, process_.now());
    std::exchange(member.syncing, nullptr)({ErrorCode::rebalance_in_progress, {}});
  }

  Duration wait = rebalance_timeout_of(members_);
  if (state_ == GroupState::empty) {
    const Duration delay = settings_.broker.initial_rebalance_delay;
    initial_delay_left_ = std::max(wait - delay, Duration::zero());
    joined_during_delay_ = false;
    wait = delay;
  }
  state_ = GroupState::preparing_rebalance;
  phase_.arm(process_.now() + wait);
  environment_.trace.emit(event::RebalanceBegan{});
}

void ClassicGroup::complete_join_if_ready() {
  const auto has_joined = [](const Member& member) { return bool(member.joining); };
  if (state_ == GroupState::preparing_rebalance && !initial_delay_left_ && invitations_.empty() &&
      std::ranges::all_of(members_, has_joined)) {
    complete_join();
  }
}

void ClassicGroup::end_phase() {
  if (initial_delay_left_ > Duration::zero() && std::exchange(joined_during_delay_, false)) {
    const Duration delay = std::min(settings_.broker.initial_rebalance_delay, *initial_delay_left_);
    *initial_delay_left_ -= delay;
    return phase_.arm(process_.now() + delay);
  }

  const bool joining = state_ == GroupState::preparing_rebalance;
  for (auto next = members_.begin(); next != members_.end();) {
    Member& member = *next++;
    if (joining ? !member.joining : member.owes_sync) remove(member, Why::missed_rebalance);
  }
  joining ? complete_join() : rebalance();
}

void ClassicGroup::complete_join() {
  initial_delay_left_.reset();
  generation_ = Generation{static_cast<std::int32_t>(generation_) + 1};
  if (members_.empty()) {
    state_ = GroupState::empty;
    return phase_.cancel();
  }

  state_ = GroupState::completing_rebalance;
  for (Member& member : members_) {
    member.is_new = false;
    member.owes_sync = true;
    renew(member, process_.now());
    std::exchange(member.joining, nullptr)(join_reply(member));
  }
  phase_.arm(process_.now() + rebalance_timeout_of(members_));
}

void ClassicGroup::unload() {
  phase_.cancel();
  initial_delay_left_.reset();
  invitations_.clear();
  // A member is stored only once its first rebalance is over.
  members_.remove_if([](const Member& member) { return member.is_new; });
  for (Member& member : members_) {
    member.joining = nullptr;
    member.syncing = nullptr;
    member.owes_sync = false;
    member.session.cancel();
  }
}

void ClassicGroup::load() {
  for (Member& member : members_) renew(member, process_.now());
  if (state_ == GroupState::preparing_rebalance || state_ == GroupState::completing_rebalance) {
    prepare_rebalance();
    complete_join_if_ready();
  }
}

}  // namespace idemsim::kafka

#include "live/traffic/group_observer.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/input_error.hpp"

namespace idemsim::live {

bool GroupObserver::is_followed(std::string_view group) const {
  return std::ranges::any_of(world_.kafka.subscriptions(), [group](const auto& subscription) {
    return subscription->settings().group == group;
  });
}

void GroupObserver::on_join(const Member& member, std::optional<Timeouts> asked) {
  if (!member.id.empty()) members_[member].assigned = false;
  if (!is_ours(member.group)) return;
  timeouts = asked.value_or(timeouts);
  if (!std::exchange(rebalancing_, true)) world_.trace.emit(event::RebalanceBegan{});
}

void GroupObserver::on_leave(const Member& member) {
  if (members_.erase(member) > 0 && is_ours(member.group))
    world_.trace.emit(event::MemberRemoved{member.host, event::MemberRemoved::Why::left});
}

void GroupObserver::on_generation(const Member& member, std::int32_t generation) {
  members_[member].generation = generation;
  members_[member].accepted = true;
  if (!is_ours(member.group) || generation <= generation_) return;
  generation_ = generation;
  rebalancing_ = false;
  ++rebalances;
}

// When librdkafka takes its session to have expired, it joins under a new id, and does not leave
// under the old one. The coordinator has dropped each member that did not join again.
void GroupObserver::on_joined(const Member& member, std::int32_t generation) {
  on_generation(member, generation);
  std::erase_if(members_, [&](const auto& each) {
    const auto& [other, state] = each;
    return other.host == member.host && other.group == member.group && state.assigned &&
           state.generation < generation;
  });
}

void GroupObserver::on_assignment(const Member& member, Assignment assignment) {
  MemberState& state = members_[member];
  state.assignment = std::move(assignment);
  state.assigned = true;
  groups_joined_.emplace(member.host, member.group);
  if (!is_ours(member.group)) return;
  // A commit that was refused between its JoinGroup and its SyncGroup has had the member forgotten.
  if (state.generation == 0) state.generation = generation_;
  const bool reads_only_other_topics =
      !state.assignment.empty() && !state.assignment.contains(world_.scenario.kafka.topic);
  if (reads_only_other_topics) return;

  const std::vector<Partition>& partitions = state.assignment[world_.scenario.kafka.topic];
  world_.trace.emit(
      event::Assigned{member.host, static_cast<kafka::Generation>(state.generation), partitions});
  for (const Partition partition : partitions) {
    if (index(partition) >= owners_.size())
      throw InputError(
          "the consumer added partitions to the topic. Set topic.partitions to the number that it "
          "expects");
    const auto last = std::exchange(owners_[index(partition)], member.host);
    if (last && last != member.host)
      world_.trace.emit(event::PartitionMoved{partition, *last, member.host});
  }
}

void GroupObserver::on_topic_named(const std::string& id, const std::string& name) {
  for (const auto& [member, state] : members_) {
    Assignment assignment = state.assignment;
    auto topic = assignment.extract(id);
    if (!topic) continue;
    assignment[name] = std::move(topic.mapped());
    on_assignment(member, std::move(assignment));
  }
}

void GroupObserver::on_response(const Member& member, bool accepted) {
  if (const auto known = members_.find(member); known != members_.end())
    known->second.accepted = accepted;
}

void GroupObserver::forget(sim::HostId host) {
  std::erase_if(members_, [host](const auto& each) { return each.first.host == host; });
  std::erase_if(groups_joined_, [host](const auto& each) { return each.first == host; });
}

bool GroupObserver::is_stable(const std::vector<sim::HostId>& running) const {
  return std::ranges::all_of(world_.kafka.subscriptions(), [&](const auto& subscription) {
    return is_stable(subscription->settings(), running.size());
  });
}

bool GroupObserver::is_stable(const kafka::Settings& listener, std::size_t running) const {
  std::set<sim::HostId> hosts_with_members;
  std::set<std::int32_t> generations;
  std::vector<int> holders(is_ours(listener.group) ? owners_.size() : index(listener.partitions));
  for (const auto& [member, state] : members_) {
    if (member.group != listener.group) continue;
    if (!state.assigned || !state.accepted) return false;
    generations.insert(state.generation);
    hosts_with_members.insert(member.host);
    const auto held = state.assignment.find(listener.topic);
    if (held == state.assignment.end()) continue;
    for (const Partition partition : held->second) {
      if (index(partition) < holders.size()) ++holders[index(partition)];
    }
  }
  return running == 0 || (generations.size() == 1 && hosts_with_members.size() == running &&
                          std::ranges::count(holders, 1) == std::ssize(holders));
}

bool GroupObserver::has_joined(sim::HostId host) const {
  return std::ranges::any_of(members_, [host](const auto& each) {
    return each.first.host == host && each.second.assigned;
  });
}

bool GroupObserver::has_members(std::string_view group) const {
  return std::ranges::any_of(members_,
                             [group](const auto& each) { return each.first.group == group; });
}

bool GroupObserver::has_lost_a_listener() const {
  return std::ranges::any_of(groups_joined_, [this](const auto& joined) {
    return std::ranges::count(members_on(joined.first), joined.second, &Member::group) == 0;
  });
}

std::set<std::pair<std::string, std::string>> GroupObserver::groups_and_topics() const {
  std::set<std::pair<std::string, std::string>> pairs;
  for (const auto& [member, state] : members_) {
    for (const auto& [topic, partitions] : state.assignment) {
      if (!partitions.empty()) pairs.emplace(member.group, topic);
    }
  }
  return pairs;
}

std::vector<GroupObserver::Member> GroupObserver::members_on(sim::HostId host) const {
  std::vector<Member> found;
  for (const auto& [member, state] : members_) {
    if (member.host == host) found.push_back(member);
  }
  return found;
}

std::vector<std::string> GroupObserver::describe_members() const {
  std::vector<std::string> lines;
  for (const auto& [member, state] : members_) {
    std::vector<std::string> topics;
    for (const auto& [topic, partitions] : state.assignment) {
      if (!partitions.empty()) topics.push_back(topic);
    }
    lines.push_back(fmt::format(
        "{} has a member in the group \"{}\" that {}", world_.host(member.host).name(),
        member.group,
        topics.empty() ? "has no partition" : fmt::format("reads {}", fmt::join(topics, ", "))));
  }
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return lines;
}

}  // namespace idemsim::live

#include "live/proxy/group_observer.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/input_error.hpp"

namespace idemsim::live {

void Membership::unseat(const Member& member, bool joins) {
  seats_[member].assigned = false;
  if (!joins)
    world_.trace.emit(event::MemberRemoved{member.first, event::MemberRemoved::Why::left});
  if (joins && !std::exchange(rebalancing_, true)) world_.trace.emit(event::RebalanceBegan{});
}

void Membership::admit(const Member& member, std::int32_t generation) {
  seats_[member].generation = generation;
  if (generation <= generation_) return;
  generation_ = generation;
  rebalancing_ = false;
  ++rebalances;
}

void Membership::assign(const Member& member, std::vector<Partition> partitions) {
  Seat& seat = seats_[member];
  world_.trace.emit(
      event::Assigned{member.first, static_cast<kafka::Generation>(seat.generation), partitions});
  for (const Partition partition : partitions) {
    if (index(partition) >= owners_.size())
      throw InputError(
          "the consumer has added partitions to the topic; set topic.partitions to match");
    const auto last = std::exchange(owners_[index(partition)], member.first);
    if (last && last != member.first)
      world_.trace.emit(event::PartitionMoved{partition, *last, member.first});
  }
  seat = {seat.generation, std::move(partitions), true};
}

void Membership::hear_heartbeat(const Member& member, bool accepted) {
  seats_[member].accepted = accepted;
}

void Membership::forget(sim::HostId host) {
  std::erase_if(seats_, [host](const auto& seat) { return seat.first.first == host; });
}

bool Membership::is_stable(const std::vector<sim::HostId>& running) const {
  std::set<sim::HostId> seated;
  std::vector<int> holders(owners_.size());
  for (const auto& [member, seat] : seats_) {
    if (!seat.assigned || !seat.accepted || seat.generation != seats_.begin()->second.generation)
      return false;
    seated.insert(member.first);
    for (const Partition partition : seat.partitions) ++holders[index(partition)];
  }
  return running.empty() ||
         (seated.size() == running.size() && std::ranges::count(holders, 1) == std::ssize(holders));
}

}  // namespace idemsim::live

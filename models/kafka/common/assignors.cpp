// Models Kafka's assignors for members that all subscribe to one topic. The code follows the rules
// of RangeAssignor, RoundRobinAssignor, AbstractStickyAssignor's ConstrainedAssignmentBuilder and
// the broker's UniformHomogeneousAssignmentBuilder.
#include <algorithm>
#include <tuple>

#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

using Members = std::vector<Subscriber>;

void assign_by_rank(Assignment& assignment, int partitions, bool in_ranges) {
  const int count = static_cast<int>(assignment.size());
  for (int rank = 0; rank < count; ++rank) {
    const int size = partitions / count + (rank < partitions % count ? 1 : 0);
    const int start = rank * (partitions / count) + std::min(rank, partitions % count);
    for (int nth = 0; nth < size; ++nth) {
      assignment[index(rank)].partitions.push_back(
          Partition{in_ranges ? start + nth : rank + nth * count});
    }
  }
}

// Gives each member the partitions that it already owns. If two members claim a partition, the one
// with the higher generation keeps it. If their generations are equal, neither does.
void keep_owned_partitions(Assignment& assignment, const Members& members, int partitions) {
  struct Claim {
    std::optional<Generation> generation;
    std::optional<std::size_t> member;
  };
  std::vector<Claim> claims(index(partitions));
  for (std::size_t member = 0; member < members.size(); ++member) {
    const OwnedPartitions& owned = members[member].owned;
    for (const Partition partition : owned.partitions) {
      Claim& claim = claims[index(partition)];
      if (claim.generation == owned.generation) claim.member.reset();
      if (claim.generation < owned.generation) claim = {owned.generation, member};
    }
  }
  for (int number = 0; number < partitions; ++number) {
    if (const auto member = claims[index(number)].member)
      assignment[*member].partitions.push_back(Partition{number});
  }
}

Partitions unassigned(const Assignment& assignment, int partitions) {
  std::vector<bool> taken(index(partitions));
  for (const MemberPartitions& entry : assignment) {
    for (const Partition partition : entry.partitions) taken[index(partition)] = true;
  }
  Partitions left;
  for (int number = 0; number < partitions; ++number) {
    if (!taken[index(number)]) left.push_back(Partition{number});
  }
  return left;
}

void balance_stickily(Assignment& assignment, int partitions) {
  const std::size_t min_quota = index(partitions) / assignment.size();
  std::size_t extras = index(partitions) % assignment.size();
  std::vector<MemberPartitions*> below_quota;
  std::vector<MemberPartitions*> at_quota;
  for (MemberPartitions& entry : assignment) {
    const bool extra = entry.partitions.size() > min_quota && extras > 0;
    extras -= extra ? 1 : 0;
    entry.partitions.resize(std::min(entry.partitions.size(), min_quota + (extra ? 1 : 0)));
    if (extra) continue;
    if (entry.partitions.size() < min_quota) {
      below_quota.push_back(&entry);
    } else {
      at_quota.push_back(&entry);
    }
  }

  std::size_t turn = 0;
  std::size_t next_extra = 0;
  for (const Partition partition : unassigned(assignment, partitions)) {
    if (below_quota.empty()) {
      at_quota.at(next_extra++)->partitions.push_back(partition);
      continue;
    }
    turn %= below_quota.size();
    MemberPartitions* entry = below_quota[turn];
    entry->partitions.push_back(partition);
    if (entry->partitions.size() < min_quota) {
      ++turn;
    } else {
      at_quota.push_back(entry);
      std::erase(below_quota, entry);
    }
  }
}

// In a cooperative rebalance, a partition that must move is assigned to nobody until its current
// owner has revoked it and rejoined.
void withhold_moving_partitions(Assignment& assignment, const Members& members, int partitions) {
  std::vector<bool> held(index(partitions));
  for (const Subscriber& member : members) {
    for (const Partition partition : member.owned.partitions) held[index(partition)] = true;
  }
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::erase_if(assignment[member].partitions, [&](Partition partition) {
      return held[index(partition)] &&
             !std::ranges::binary_search(members[member].owned.partitions, partition);
    });
  }
}

// If the partitions do not divide evenly, some members get one more. As in Kafka 4.2, the members
// that already own that many come first.
std::vector<std::size_t> uniform_quotas(const Assignment& assignment, int partitions) {
  const std::size_t min_quota = index(partitions) / assignment.size();
  std::size_t extras = index(partitions) % assignment.size();
  std::vector<std::size_t> quotas(assignment.size(), min_quota);
  for (const bool owns_an_extra : {true, false}) {
    for (std::size_t rank = 0; rank < assignment.size() && extras > 0; ++rank) {
      if ((assignment[rank].partitions.size() > min_quota) != owns_an_extra) continue;
      ++quotas[rank];
      --extras;
    }
  }
  return quotas;
}

void balance_uniformly(Assignment& assignment, int partitions) {
  const std::vector<std::size_t> quotas = uniform_quotas(assignment, partitions);
  Partitions free = unassigned(assignment, partitions);
  for (std::size_t rank = 0; rank < assignment.size(); ++rank) {
    Partitions& held = assignment[rank].partitions;
    const auto kept =
        held.begin() + static_cast<std::ptrdiff_t>(std::min(held.size(), quotas[rank]));
    free.insert(free.end(), kept, held.end());
    held.erase(kept, held.end());
  }
  auto next = free.begin();
  for (std::size_t rank = 0; rank < assignment.size(); ++rank) {
    while (assignment[rank].partitions.size() < quotas[rank])
      assignment[rank].partitions.push_back(*next++);
  }
}

}  // namespace

Assignment assign(Assignor assignor, std::vector<Subscriber> members, int partitions) {
  std::ranges::sort(members, {}, [](const Subscriber& each) {
    return std::tuple(each.client_id, each.thread, each.member);
  });
  Assignment assignment;
  assignment.reserve(members.size());
  for (const Subscriber& member : members) assignment.push_back({member.member, {}});
  if (members.empty()) return assignment;

  if (assignor == Assignor::range || assignor == Assignor::round_robin) {
    assign_by_rank(assignment, partitions, assignor == Assignor::range);
    return assignment;
  }
  keep_owned_partitions(assignment, members, partitions);
  if (assignor == Assignor::uniform) {
    balance_uniformly(assignment, partitions);
  } else {
    balance_stickily(assignment, partitions);
  }
  if (assignor == Assignor::cooperative_sticky)
    withhold_moving_partitions(assignment, members, partitions);
  for (MemberPartitions& entry : assignment) std::ranges::sort(entry.partitions);
  return assignment;
}

}  // namespace idemsim::kafka

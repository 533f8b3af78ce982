// Models Kafka's assignors for members that all subscribe to one topic. The code follows the rules
// of RangeAssignor, RoundRobinAssignor, AbstractStickyAssignor's ConstrainedAssignmentBuilder and
// the broker's UniformHomogeneousAssignmentBuilder.
#include <algorithm>
#include <tuple>

#include "models/kafka/common/placement.hpp"

namespace idemsim::kafka {
namespace {

using Members = std::vector<Subscriber>;

void deal_by_rank(Assignment& shares, int partitions, bool in_ranges) {
  const int count = static_cast<int>(shares.size());
  for (int rank = 0; rank < count; ++rank) {
    const int size = partitions / count + (rank < partitions % count ? 1 : 0);
    const int start = rank * (partitions / count) + std::min(rank, partitions % count);
    for (int nth = 0; nth < size; ++nth) {
      shares[index(rank)].partitions.push_back(
          Partition{in_ranges ? start + nth : rank + nth * count});
    }
  }
}

// Gives each member the partitions that it already owns. If two members claim a partition, the one
// with the higher generation keeps it. If their generations are equal, neither does.
void keep_what_is_held(Assignment& shares, const Members& members, int partitions) {
  struct Claim {
    std::optional<Generation> generation;
    std::optional<std::size_t> member;
  };
  std::vector<Claim> claims(index(partitions));
  for (std::size_t member = 0; member < members.size(); ++member) {
    const Holding& holding = members[member].holding;
    for (const Partition partition : holding.partitions) {
      Claim& claim = claims[index(partition)];
      if (claim.generation == holding.generation) claim.member.reset();
      if (claim.generation < holding.generation) claim = {holding.generation, member};
    }
  }
  for (int number = 0; number < partitions; ++number) {
    if (const auto member = claims[index(number)].member)
      shares[*member].partitions.push_back(Partition{number});
  }
}

Partitions unassigned(const Assignment& shares, int partitions) {
  std::vector<bool> taken(index(partitions));
  for (const Share& share : shares) {
    for (const Partition partition : share.partitions) taken[index(partition)] = true;
  }
  Partitions left;
  for (int number = 0; number < partitions; ++number) {
    if (!taken[index(number)]) left.push_back(Partition{number});
  }
  return left;
}

void balance_stickily(Assignment& shares, int partitions) {
  const std::size_t least = index(partitions) / shares.size();
  std::size_t extras = index(partitions) % shares.size();
  std::vector<Share*> short_of_least;
  std::vector<Share*> at_least;
  for (Share& share : shares) {
    const bool extra = share.partitions.size() > least && extras > 0;
    extras -= extra ? 1 : 0;
    share.partitions.resize(std::min(share.partitions.size(), least + (extra ? 1 : 0)));
    if (extra) continue;
    if (share.partitions.size() < least) {
      short_of_least.push_back(&share);
    } else {
      at_least.push_back(&share);
    }
  }

  std::size_t turn = 0;
  std::size_t next_extra = 0;
  for (const Partition partition : unassigned(shares, partitions)) {
    if (short_of_least.empty()) {
      at_least.at(next_extra++)->partitions.push_back(partition);
      continue;
    }
    turn %= short_of_least.size();
    Share* share = short_of_least[turn];
    share->partitions.push_back(partition);
    if (share->partitions.size() < least) {
      ++turn;
    } else {
      at_least.push_back(share);
      std::erase(short_of_least, share);
    }
  }
}

// In a cooperative rebalance, a partition that must move is assigned to nobody until its current
// owner has revoked it and rejoined.
void withhold_moves(Assignment& shares, const Members& members, int partitions) {
  std::vector<bool> held(index(partitions));
  for (const Subscriber& member : members) {
    for (const Partition partition : member.holding.partitions) held[index(partition)] = true;
  }
  for (std::size_t member = 0; member < members.size(); ++member) {
    std::erase_if(shares[member].partitions, [&](Partition partition) {
      return held[index(partition)] &&
             !std::ranges::binary_search(members[member].holding.partitions, partition);
    });
  }
}

// If the partitions do not divide evenly, the first members get one more, regardless of what they
// own now.
void balance_uniformly(Assignment& shares, int partitions) {
  const auto quota = [&](std::size_t rank) {
    return index(partitions) / shares.size() + (rank < index(partitions) % shares.size() ? 1 : 0);
  };
  Partitions free = unassigned(shares, partitions);
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    Partitions& held = shares[rank].partitions;
    const auto kept =
        held.begin() + static_cast<std::ptrdiff_t>(std::min(held.size(), quota(rank)));
    free.insert(free.end(), kept, held.end());
    held.erase(kept, held.end());
  }
  auto next = free.begin();
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    while (shares[rank].partitions.size() < quota(rank)) shares[rank].partitions.push_back(*next++);
  }
}

}  // namespace

Assignment assign(Assignor assignor, std::vector<Subscriber> members, int partitions) {
  std::ranges::sort(members, {}, [](const Subscriber& each) {
    return std::tuple(each.client_id, each.thread, each.member);
  });
  Assignment shares;
  shares.reserve(members.size());
  for (const Subscriber& member : members) shares.push_back({member.member, {}});
  if (members.empty()) return shares;

  if (assignor == Assignor::range || assignor == Assignor::round_robin) {
    deal_by_rank(shares, partitions, assignor == Assignor::range);
    return shares;
  }
  keep_what_is_held(shares, members, partitions);
  if (assignor == Assignor::uniform) {
    balance_uniformly(shares, partitions);
  } else {
    balance_stickily(shares, partitions);
  }
  if (assignor == Assignor::cooperative_sticky) withhold_moves(shares, members, partitions);
  for (Share& share : shares) std::ranges::sort(share.partitions);
  return shares;
}

}  // namespace idemsim::kafka

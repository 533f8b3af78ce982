#include "models/application/commit_policy.hpp"

#include <algorithm>

namespace idemsim::kafka {

void put(Positions& positions, Position position) {
  const auto at = std::ranges::lower_bound(positions, position.partition, {}, &Position::partition);
  if (at != positions.end() && at->partition == position.partition) {
    *at = position;
  } else {
    positions.insert(at, position);
  }
}

void remove_from(Positions& positions, const Partitions& partitions) {
  std::erase_if(positions, [&partitions](const Position& position) {
    return std::ranges::binary_search(partitions, position.partition);
  });
}

Time next_on_grid(Time last, Duration period, Time now) {
  return now <= last ? last : last + period * ((now - last + period - 1us) / period);
}

}  // namespace idemsim::kafka

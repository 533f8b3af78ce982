#include "models/kafka/common/positions.hpp"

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

}  // namespace idemsim::kafka

// Operations on a list of positions that is sorted by partition and has one entry per partition.
#pragma once

#include "models/kafka/common/protocol.hpp"

namespace idemsim::kafka {

/// Sets a partition's offset, and adds the partition if it is not in the list.
void put(Positions& positions, Position position);
void remove_from(Positions& positions, const Partitions& partitions);

}  // namespace idemsim::kafka

// Decides which partition a record goes to, which broker coordinates a group, and which member gets
// each partition.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "models/kafka/common/settings.hpp"

namespace idemsim::kafka {

std::uint32_t murmur2(std::string_view bytes);
Partition partition_for(std::string_view key, int partitions);

/// The broker that leads the group's partition of __consumer_offsets.
int coordinator_for(std::string_view group, int brokers);

/// Runs an assignor. The result is sorted by member id. Where Kafka's result depends on the
/// iteration order of a hash map, this function uses the order of member ids.
Assignment assign(Assignor assignor, std::vector<Subscriber> members, int partitions);

}  // namespace idemsim::kafka

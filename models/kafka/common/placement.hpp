// Where records and partitions go: the Java producer's partitioner and the assignors.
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

/// In order of member id. Where Kafka goes by the order of a hash map, this goes by that order too.
Assignment assign(Assignor assignor, std::vector<Subscriber> members, int partitions);

}  // namespace idemsim::kafka

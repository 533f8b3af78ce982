// The output of `kafka-consumer-groups.sh --describe`, as ConsumerGroupCommand lays it out.
#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

std::string describe_table(const harness::Scenario& scenario,
                           const harness::GroupSnapshot& snapshot);

/// What Kafka's tool prints on stderr before the table. Empty for a stable group.
std::string describe_warning(const harness::Scenario& scenario,
                             const harness::GroupSnapshot& snapshot);

/// The CONSUMER-ID column: the client id and a UUID. The row must have an owner.
std::string consumer_id(const harness::Scenario& scenario, const harness::GroupSnapshot::Row& row);

}  // namespace idemsim::reports

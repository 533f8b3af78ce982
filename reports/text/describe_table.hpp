// The output of `kafka-consumer-groups.sh --describe`, as ConsumerGroupCommand lays it out.
#pragma once

#include <string>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

std::string describe_table(const harness::Scenario& scenario,
                           const harness::GroupSnapshot& snapshot);

/// What the tool prints on stderr before the table. Empty for a stable group.
std::string describe_warning(const harness::Scenario& scenario,
                             const harness::GroupSnapshot& snapshot);

std::string consumer_id(const harness::Scenario& scenario, const harness::GroupSnapshot::Row& row);

}  // namespace idemsim::reports

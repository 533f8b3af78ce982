// Follows which consumers have a partition of the first topic in their own view. During a rebalance
// the broker names no owner, and a consumer that was removed may not have noticed.
#pragma once

#include <set>
#include <utility>

#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::reports {

class PartitionHolders {
 public:
  /// To be given the group as it is when the run starts, and then every entry of the trace.
  void begin_with(const harness::GroupSnapshot& group);
  void add(const Trace::Entry& entry);

  std::set<std::pair<Partition, harness::ConsumerId>> all;
};

}  // namespace idemsim::reports

// Follows which consumers have each partition in their own view, and what they commit. During a
// rebalance the broker names no owner, and a consumer that was removed may not have noticed.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "harness/spec/result.hpp"
#include "harness/spec/scenario.hpp"
#include "models/ledger/events.hpp"

namespace idemsim::reports {

/// What the events so far have shown of one listener's group.
struct SeenGroup {
  std::set<std::pair<Partition, harness::ConsumerId>> holders;
  std::map<Partition, Offset> committed;
};

class PartitionHolders {
 public:
  /// To be given the first listener's group as it is when the run starts, and then every entry of
  /// the trace.
  void begin_with(const harness::GroupSnapshot& group);
  void add(const Trace::Entry& entry);

  /// By the position of the listener in `Pipeline::listeners`.
  std::map<std::uint32_t, SeenGroup> groups;
};

}  // namespace idemsim::reports

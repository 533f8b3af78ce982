#include "reports/story/partition_holders.hpp"

namespace idemsim::reports {

void PartitionHolders::begin_with(const harness::GroupSnapshot& group) {
  for (const harness::GroupSnapshot::Row& row : group.rows) {
    if (row.owner) all.emplace(row.partition, *row.owner);
  }
}

void PartitionHolders::add(const Trace::Entry& entry) {
  using To = event::ProcessChanged::To;
  const auto* process = get_if<event::ProcessChanged>(&entry.event);
  if (process != nullptr && (process->to == To::killed || process->to == To::stopped)) {
    std::erase_if(all, [process](const auto& held) {
      return harness::host_of(held.second) == process->host;
    });
  }
  if (entry.scope != 0) return;
  if (const auto* assigned = get_if<event::Assigned>(&entry.event)) {
    for (const Partition partition : assigned->partitions)
      all.emplace(partition, *harness::consumer_on(assigned->host));
  }
  if (const auto* revoked = get_if<event::Revoked>(&entry.event)) {
    for (const Partition partition : revoked->partitions)
      all.erase({partition, *harness::consumer_on(revoked->host)});
  }
}

}  // namespace idemsim::reports

#include "reports/story/partition_holders.hpp"

namespace idemsim::reports {

void PartitionHolders::begin_with(const harness::GroupSnapshot& group) {
  for (const harness::GroupSnapshot::Row& row : group.rows) {
    if (row.owner) groups[0].holders.emplace(row.partition, *row.owner);
  }
}

void PartitionHolders::add(const Trace::Entry& entry) {
  using To = event::ProcessChanged::To;
  const auto* process = get_if<event::ProcessChanged>(&entry.event);
  if (process != nullptr && (process->to == To::killed || process->to == To::stopped)) {
    for (auto& [listener, group] : groups) {
      std::erase_if(group.holders, [process](const auto& held) {
        return harness::host_of(held.second) == process->host;
      });
    }
  }
  auto& [holders, committed] = groups[entry.scope];
  if (const auto* assigned = get_if<event::Assigned>(&entry.event)) {
    for (const Partition partition : assigned->partitions)
      holders.emplace(partition, *harness::consumer_on(assigned->host));
  }
  // A group that is stable when the run starts has no event for its first assignment.
  const auto* delivered = get_if<event::Delivered>(&entry.event);
  if (delivered != nullptr && entry.scope != 0)
    holders.emplace(delivered->partition, *harness::consumer_on(delivered->host));
  if (const auto* revoked = get_if<event::Revoked>(&entry.event)) {
    for (const Partition partition : revoked->partitions)
      holders.erase({partition, *harness::consumer_on(revoked->host)});
  }
  if (const auto* commit = get_if<event::OffsetCommitted>(&entry.event))
    committed[commit->partition] = commit->to;
}

}  // namespace idemsim::reports

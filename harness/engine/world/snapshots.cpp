#include "harness/engine/world/snapshots.hpp"

namespace idemsim::harness {

GroupSnapshot snapshot_of(const kafka::Subscription& subscription) {
  const kafka::Group& group = subscription.group();
  GroupSnapshot snapshot{group.state(), {}, group.outdated_commits()};
  for (int number = 0; number < subscription.log().partitions(); ++number) {
    const Partition partition{number};
    snapshot.rows.push_back(
        {partition, group.committed(partition), subscription.log().end(partition)});
  }
  // A classic group that is not stable reports no assignments.
  if (group.state() != kafka::GroupState::stable && group.state() != kafka::GroupState::reconciling)
    return snapshot;
  for (const kafka::Group::MemberAssignment& assigned : group.member_assignments()) {
    for (const Partition partition : assigned.partitions) {
      snapshot.rows[index(partition)].owner = consumer_on(assigned.host->id());
      snapshot.rows[index(partition)].member = assigned.credentials.member;
    }
  }
  return snapshot;
}

OrderSnapshot order_snapshot_of(World& world, PaymentId order, const std::set<std::string>& keys) {
  const Ledger::Account& account = world.ledger[order];
  OrderSnapshot snapshot{snapshot_of(world.kafka.first()),
                         {},
                         {},
                         account.charges,
                         account.dead_letters,
                         account.parked};
  for (const std::string& key : keys) {
    if (const auto held = world.redis.keyspace.peek(key, world.now())) {
      const auto& [value, deadline] = *held;
      snapshot.keys.push_back(
          {key, value, deadline == sim::never ? std::nullopt : std::optional(deadline)});
    }
    for (auto& [table, row, writer] : world.database.rows_with_key(key))
      snapshot.rows.push_back(
          {table, key, std::move(row), writer ? consumer_on(*writer) : std::nullopt});
  }
  return snapshot;
}

}  // namespace idemsim::harness

// Properties that must hold under each of the eager, cooperative and KIP-848 protocols.
#include <map>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/support/searching.hpp"
#include "tests/support/servers_only.hpp"

namespace idemsim::test::group_property_test {
namespace {

template <class Value>
Value any_of(std::vector<Value> choices) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(choices));
}

const char* any_protocol() {
  return any_of<const char*>({"consumer.partition.assignment.strategy=range",
                              "consumer.partition.assignment.strategy=sticky",
                              "consumer.partition.assignment.strategy=cooperative-sticky",
                              "consumer.group.protocol=consumer"});
}

RC_GTEST_PROP(GroupProperty, OnceFaultsHealEachPartitionHasOneOwner, ()) {
  const auto world = baseline_with(
      {any_protocol(), "workload.count=6", "workload.rate=0.2", "topic.partitions=5",
       "group.members=A,B,C",
       any_of<const char*>({"client.kind=spring", "client.kind=java", "client.kind=librdkafka"}),
       any_of<const char*>({"consumer.group.instance.id=none", "consumer.group.instance.id=pod"})});
  // That pair can leave a partition to nobody, as a test of static members shows.
  RC_PRE(!world.kafka.consumer.is_static ||
         world.kafka.consumer.assignor != kafka::Assignor::cooperative_sticky);
  const harness::Scenario faulty = harness::with_random_faults(
      world, {.faults = faults_named("all"), .longest = 6min},
      *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>()));

  // What each consumer itself believes that it holds.
  std::map<sim::HostId, std::set<Partition>> held;
  const auto listen = [&held](const Trace::Entry& entry) {
    if (const auto* assigned = get_if<event::Assigned>(&entry.event)) {
      held[assigned->host] = {assigned->partitions.begin(), assigned->partitions.end()};
    } else if (const auto* revoked = get_if<event::Revoked>(&entry.event)) {
      for (const Partition partition : revoked->partitions) held[revoked->host].erase(partition);
    } else if (const auto* changed = get_if<event::ProcessChanged>(&entry.event)) {
      if (changed->to != event::ProcessChanged::To::woke) held.erase(changed->host);
    }
  };
  const auto result =
      harness::SimulatedExecutor().run(faulty, {.listener = listen, .describe_at = sim::never});

  RC_ASSERT(result.ending == harness::Ending::drained);
  for (const auto& row : result.snapshot->rows) {
    RC_ASSERT(row.owner.has_value());
    for (const auto& [host, partitions] : held)
      RC_ASSERT(partitions.contains(row.partition) == (host == host_of(*row.owner)));
  }
}

// Members join, leave and fall silent, and every pair of id and generation ever seen tries to
// commit.
RC_GTEST_PROP(GroupProperty, NoCommitIsAcceptedAgainstTheRules, ()) {
  using namespace kafka;
  ServersOnly bench({any_protocol(), "topic.partitions=3"});
  Subscription& subscription = bench.world.kafka.first();
  const bool classic = bench.scenario.kafka.consumer.protocol == GroupProtocol::classic;
  std::map<char, Credentials> who;
  std::vector<Credentials> seen;

  for (int step = 0; step < 25; ++step) {
    const char name = any_of<char>({'A', 'B', 'C'});
    const int deed = any_of<int>({0, 0, 0, 1, 2, 3});
    if (!classic && who[name].member == MemberId::none)
      who[name].member = MemberId{static_cast<std::uint64_t>(step) + 1};
    const JoinRequest request =
        bench.scenario.kafka.consumer.join_request(bench.host(name), who[name]);
    if (deed == 3) {
      bench.wait(any_of<Duration>({4s, 50s}));
    } else if (deed == 2) {
      classic ? void(subscription.classic_group().leave(who[name].member))
              : subscription.consumer_group().leave(who[name].member);
      who.erase(name);
    } else if (!classic) {
      who[name].generation = subscription.consumer_group().heartbeat(request).epoch;
    } else if (deed == 0) {
      subscription.classic_group().join(
          request, [&who, name](const JoinReply& reply) { who[name] = reply.credentials; });
    } else {
      subscription.classic_group().sync(who[name], {}, [](const SyncReply& /*reply*/) {});
    }
    seen.push_back(who[name]);

    Group& group = subscription.group();
    const std::vector<Group::MemberAssignment> member_assignments = group.member_assignments();
    const Credentials tried = any_of(seen);
    const auto assigned = std::ranges::find(
        member_assignments, tried.member,
        [](const Group::MemberAssignment& each) { return each.credentials.member; });
    const bool current = assigned != member_assignments.end() && assigned->credentials == tried;
    const bool outsider =
        group.state() == GroupState::empty && tried.generation == Generation::none;
    const bool accepted = group.commit(bench.host(name).id(), tried,
                                       {{Partition{0}, Offset{step}}}) == ErrorCode::none;
    if (classic || current || outsider) {
      RC_ASSERT(accepted ==
                (outsider || (current && group.state() != GroupState::completing_rebalance)));
    } else if (accepted) {
      RC_ASSERT(tried.generation < assigned->credentials.generation);
      RC_ASSERT(std::ranges::count(assigned->partitions, Partition{0}) == 1);
    }
  }
}

}  // namespace
}  // namespace idemsim::test::group_property_test

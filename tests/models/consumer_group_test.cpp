#include <limits>
#include <map>

#include <gtest/gtest.h>

#include "tests/support/servers_only.hpp"

namespace idemsim::kafka {
namespace {

// Starts with A holding all six partitions, at epoch 1.
class Kip848 : public testing::Test, public test::ServersOnly {
 protected:
  explicit Kip848(const char* setting = "broker.accepts_older_epochs=false")
      : ServersOnly({"topic.partitions=6", "consumer.group.protocol=consumer", setting}) {
    group.begin_with({scenario.kafka.consumer.join_request(host('A'), {})});
    who['A'] = group.member_assignments().front().credentials;
    who['B'].member = MemberId{2};
  }

  // Reports that it holds `digits`, and returns "epoch: partitions" or the error.
  std::string beat(char name, std::string_view digits) {
    GroupHeartbeat request = scenario.kafka.consumer.join_request(host(name), who[name]);
    request.is_static = is_static;
    for (const char digit : digits) request.owned.partitions.push_back(Partition{digit - '0'});
    const GroupHeartbeatReply reply = group.heartbeat(request);
    if (reply.error != ErrorCode::none) return std::string(harness::name_of(reply.error));
    who[name].generation = reply.epoch;
    std::string text = std::to_string(index(reply.epoch)) + ": ";
    for (const Partition partition : reply.partitions) text += std::to_string(index(partition));
    return text;
  }
  void hand_half_to_b() {
    beat('B', "");
    beat('A', "012345");
    beat('A', "012");
    beat('B', "");
  }
  ErrorCode commit(char name, int epoch, int partition) {
    return group.commit(host(name).id(), {who[name].member, Generation{epoch}},
                        {{Partition{partition}, Offset{1}}});
  }

  ConsumerGroup& group = world.kafka.first().consumer_group();
  std::map<char, Credentials> who;
  bool is_static = false;
};

TEST_F(Kip848, APartitionMovesOnlyOnceItsHolderHasLetItGo) {
  EXPECT_EQ(beat('B', ""), "2: ");
  EXPECT_EQ(beat('A', "012345"), "1: 012");
  EXPECT_EQ(beat('B', ""), "2: ");
  EXPECT_EQ(beat('A', "012"), "2: 012");
  EXPECT_EQ(group.state(), GroupState::reconciling);
  EXPECT_EQ(beat('B', ""), "2: 345");
  EXPECT_EQ(group.state(), GroupState::stable);
}

TEST_F(Kip848, OnlyTheEpochBeforeIsForgiven) {
  hand_half_to_b();
  who['A'].generation = Generation{1};
  EXPECT_EQ(beat('A', "0123"), "fenced-member-epoch");
  EXPECT_EQ(beat('A', "012"), "2: 012");
  who['A'].generation = Generation{3};
  EXPECT_EQ(beat('A', "012"), "fenced-member-epoch");
}

TEST_F(Kip848, AMemberThatDoesNotRevokeInTimeIsRemoved) {
  beat('B', "");
  for (int second = 0; second <= 301; ++second) {
    EXPECT_EQ(beat('A', "012345"), second < 300 ? "1: 012" : "unknown-member-id") << second;
    beat('B', "");
    wait(1s);
  }
}

TEST_F(Kip848, ACommitNeedsTheMembersCurrentEpoch) {
  hand_half_to_b();
  EXPECT_EQ(commit('A', 1, 0), ErrorCode::stale_member_epoch) << "although A still owns it";
  EXPECT_EQ(commit('A', 3, 0), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit('A', 2, 0), ErrorCode::none);
}

class Kip1251 : public Kip848 {
 protected:
  Kip1251() : Kip848("broker.accepts_older_epochs=true") {}
};

TEST_F(Kip1251, ACommitNeedsTheEpochOrAPartitionHeldSince) {
  beat('B', "");
  beat('A', "012345");
  EXPECT_EQ(commit('A', 1, 5), ErrorCode::none) << "while it is revoking";
  beat('A', "012");
  beat('B', "");
  EXPECT_EQ(commit('A', 1, 5), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit('B', 1, 5), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit('A', 3, 0), ErrorCode::stale_member_epoch);
  EXPECT_EQ(commit('A', 1, 0), ErrorCode::none);
  EXPECT_EQ(commit('A', 2, 5), ErrorCode::none) << "an equal epoch skips the ownership check";
  EXPECT_EQ(commit('C', 2, 0), ErrorCode::unknown_member_id);
}

TEST_F(Kip848, ANewProcessIsRefusedUntilItsInstanceIdIsReleased) {
  is_static = true;
  hand_half_to_b();
  const MemberId old = std::exchange(who['B'], {MemberId{4}}).member;
  EXPECT_EQ(beat('B', ""), "unreleased-instance-id");
  group.leave(old);
  EXPECT_EQ(beat('B', ""), "2: 345");
}

// Whether the only partition is taken from B, which has it, when A joins with that member id.
bool newcomer_takes_the_partition(MemberId id, bool is_static) {
  test::ServersOnly servers(
      {"topic.partitions=1", "consumer.group.protocol=consumer",
       "consumer.group.remote.assignor=range",
       is_static ? "consumer.group.instance.id=payments" : "consumer.group.instance.id=none"});
  const ConsumerSettings& consumer = servers.scenario.kafka.consumer;
  ConsumerGroup& group = servers.world.kafka.first().consumer_group();
  group.begin_with({consumer.join_request(servers.host('B'), {})});
  const Credentials owner = group.member_assignments().front().credentials;
  group.heartbeat(consumer.join_request(servers.host('A'), {.member = id}));
  return group.heartbeat(consumer.join_request(servers.host('B'), owner)).partitions.empty();
}

constexpr MemberId lowest_id{1};
constexpr MemberId highest_id{std::numeric_limits<std::uint64_t>::max()};

TEST(Kip848Range, RanksMembersByTheirRandomIds) {
  EXPECT_TRUE(newcomer_takes_the_partition(lowest_id, /*is_static=*/false));
  EXPECT_FALSE(newcomer_takes_the_partition(highest_id, /*is_static=*/false));
}

TEST(Kip848Range, RanksStaticMembersByTheirInstanceIds) {
  EXPECT_TRUE(newcomer_takes_the_partition(highest_id, /*is_static=*/true));
}

}  // namespace
}  // namespace idemsim::kafka

#include <map>

#include <gtest/gtest.h>

#include "models/kafka/common/placement.hpp"
#include "tests/support/servers_only.hpp"

namespace idemsim::kafka {
namespace {

// Starts with A and B in a stable group, A leading.
class ClassicGroupTest : public testing::Test, public test::ServersOnly {
 protected:
  ClassicGroupTest() : ServersOnly({"topic.partitions=3"}) {
    group.begin_with({request('A'), request('B')});
    for (const auto& member : group.members()) {
      who[member.request.host->name().front()] = {member.id, group.generation()};
    }
  }

  JoinRequest request(char name) {
    return scenario.kafka.consumer.join_request(host(name), who[name]);
  }

  void send_join(char name) {
    joined.erase(name);
    group.join(request(name), [this, name](const JoinReply& reply) {
      joined[name] = reply;
      who[name] = reply.credentials;
    });
  }
  void join(char name) {
    if (who[name].member == MemberId::none) send_join(name);
    send_join(name);
  }
  void sync(char name) {
    synced.erase(name);
    group.sync(who[name], assign(Assignor::range, joined[name].members, 3),
               [this, name](const SyncReply& reply) { synced[name] = reply; });
  }
  void everyone_joins() {
    for (const char name : {'C', 'A', 'B'}) join(name);
  }
  ErrorCode commit(Credentials as, int offset = 1) {
    return group.commit(host('A').id(), as, {{Partition{2}, Offset{offset}}});
  }
  void wait_heartbeating(Duration duration, std::string_view names) {
    for (; duration > 0s; duration -= 1s) {
      for (const char name : names) group.heartbeat(who[name]);
      wait(1s);
    }
  }
  void empty_the_group() {
    group.leave(who['A'].member);
    group.leave(who['B'].member);
    who.clear();
  }

  ClassicGroup& group = world.kafka.first().classic_group();
  std::map<char, Credentials> who;
  std::map<char, JoinReply> joined;
  std::map<char, SyncReply> synced;
};

TEST_F(ClassicGroupTest, AFirstJoinOnlyGetsAMemberId) {
  send_join('C');
  EXPECT_EQ(joined['C'].error, ErrorCode::member_id_required);
  EXPECT_EQ(group.state(), GroupState::stable);
  send_join('C');
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
}

TEST_F(ClassicGroupTest, TheGenerationRisesWhenTheJoinPhaseEnds) {
  join('C');
  join('A');
  EXPECT_EQ(group.generation(), Generation{1});
  EXPECT_TRUE(joined.empty());
  join('B');
  EXPECT_EQ(group.generation(), Generation{2});
  EXPECT_EQ(group.state(), GroupState::completing_rebalance);
}

TEST_F(ClassicGroupTest, OnlyTheLeaderLearnsTheMembersAndItsSyncReleasesTheOthers) {
  everyone_joins();
  EXPECT_EQ(joined['A'].members.size(), 3U);
  EXPECT_TRUE(joined['C'].members.empty());
  sync('C');
  EXPECT_TRUE(synced.empty());
  sync('A');
  EXPECT_EQ(group.state(), GroupState::stable);
  EXPECT_EQ(synced['C'].partitions, std::vector{Partition{2}});
}

TEST_F(ClassicGroupTest, AnIdThatWasHandedOutHoldsTheJoinPhaseUntilItExpires) {
  send_join('C');
  join('A');
  join('B');
  wait(44s);
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
  wait(2s);
  EXPECT_EQ(group.state(), GroupState::completing_rebalance);
}

TEST_F(ClassicGroupTest, AFollowerThatRejoinsUnchangedGetsTheCurrentGeneration) {
  join('C');
  const Credentials before = who['B'];
  join('A');
  join('B');
  sync('A');
  who['B'] = before;
  join('B');
  EXPECT_EQ(joined['B'].credentials.generation, Generation{2});
  EXPECT_EQ(group.state(), GroupState::stable);
}

TEST_F(ClassicGroupTest, TheLeaderRejoiningStartsARebalance) {
  who['A'].generation = Generation::none;
  join('A');
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
}

TEST_F(ClassicGroupTest, ALeaveStartsARebalanceAndTheNextMemberLeads) {
  EXPECT_EQ(group.leave(who['A'].member), ErrorCode::none);
  EXPECT_EQ(group.heartbeat(who['B']), ErrorCode::rebalance_in_progress);
  join('B');
  EXPECT_EQ(joined['B'].members.size(), 1U);
}

TEST_F(ClassicGroupTest, ASilentMemberExpiresAfterItsSession) {
  wait_heartbeating(44s, "A");
  EXPECT_EQ(group.members().size(), 2U);
  wait_heartbeating(2s, "A");
  EXPECT_EQ(group.heartbeat(who['B']), ErrorCode::unknown_member_id);
  EXPECT_EQ(group.heartbeat(who['A']), ErrorCode::rebalance_in_progress);
}

TEST_F(ClassicGroupTest, AnAcceptedCommitRenewsTheSession) {
  wait_heartbeating(40s, "A");
  commit(who['B']);
  wait_heartbeating(40s, "A");
  EXPECT_EQ(group.heartbeat(who['B']), ErrorCode::none);
}

TEST_F(ClassicGroupTest, AMemberThatHeartbeatsButDoesNotRejoinGoesAtTheRebalanceTimeout) {
  join('C');
  wait_heartbeating(100s, "AB");
  join('A');  // A later join does not restart the timer, and a parked member does not expire.
  wait_heartbeating(199s, "B");
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
  EXPECT_EQ(group.members().size(), 3U);
  wait_heartbeating(2s, "B");
  EXPECT_EQ(group.heartbeat(who['B']), ErrorCode::unknown_member_id);
  EXPECT_EQ(joined['A'].error, ErrorCode::none);
}

TEST_F(ClassicGroupTest, ABrandNewMemberExpiresAfterFiveMinutesEvenWhileParked) {
  scenario.kafka.consumer.max_poll_interval = 1h;
  join('C');
  wait_heartbeating(301s, "AB");
  EXPECT_EQ(joined['C'].error, ErrorCode::unknown_member_id);
}

TEST_F(ClassicGroupTest, AMemberThatNeverSyncsIsRemoved) {
  everyone_joins();
  sync('A');
  sync('B');
  wait_heartbeating(301s, "ABC");
  EXPECT_EQ(group.heartbeat(who['C']), ErrorCode::unknown_member_id);
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
}

TEST_F(ClassicGroupTest, ANewTriggerFailsTheWaitingSyncs) {
  everyone_joins();
  sync('B');
  group.leave(who['C'].member);
  EXPECT_EQ(synced['B'].error, ErrorCode::rebalance_in_progress);
}

TEST_F(ClassicGroupTest, AnEmptyGroupWaitsAgainWhileMembersKeepArriving) {
  empty_the_group();
  ASSERT_EQ(group.state(), GroupState::empty);
  join('A');
  wait(2s);
  join('B');
  wait(3900ms);
  EXPECT_EQ(group.state(), GroupState::preparing_rebalance);
  wait(200ms);
  EXPECT_EQ(group.state(), GroupState::completing_rebalance);
}

TEST_F(ClassicGroupTest, HeartbeatsAreFencedByGenerationAndPassWhileCompleting) {
  const Credentials old = who['A'];
  everyone_joins();
  EXPECT_EQ(group.heartbeat(old), ErrorCode::illegal_generation);
  EXPECT_EQ(group.heartbeat(who['A']), ErrorCode::none);
}

TEST_F(ClassicGroupTest, AcceptsACommitWhilePreparingARebalance) {
  join('C');
  EXPECT_EQ(commit(who['A']), ErrorCode::none);
  EXPECT_EQ(group.committed(Partition{2}), Offset{1});
}

TEST_F(ClassicGroupTest, RefusesStaleUnknownAndMidSyncCommitsInThatOrder) {
  const Credentials old = who['A'];
  everyone_joins();
  EXPECT_EQ(commit({MemberId{2}, old.generation}), ErrorCode::unknown_member_id);
  EXPECT_EQ(commit(old), ErrorCode::illegal_generation);
  EXPECT_EQ(commit(who['A']), ErrorCode::rebalance_in_progress);
  EXPECT_EQ(group.committed(Partition{2}), Offset{0});
}

TEST_F(ClassicGroupTest, AcceptsAnAnonymousCommitOnlyWhenEmpty) {
  EXPECT_EQ(commit({}), ErrorCode::unknown_member_id);
  empty_the_group();
  EXPECT_EQ(commit({}), ErrorCode::none);
}

TEST_F(ClassicGroupTest, TheLastCommitWinsWhoeverOwnsThePartition) {
  EXPECT_EQ(commit(who['B'], 9), ErrorCode::none);
  EXPECT_EQ(commit(who['A'], 4), ErrorCode::none);
  EXPECT_EQ(group.committed(Partition{2}), Offset{4});
}

TEST_F(ClassicGroupTest, MembersAndOffsetsOutlastAnOutageOfTheCoordinator) {
  commit(who['A']);
  world.kafka.first().coordinator().start_outage(sim::Outage::refuse, 10min, world.clock);
  wait(10min + 44s);
  EXPECT_EQ(group.heartbeat(who['A']), ErrorCode::none);
  EXPECT_EQ(group.committed(Partition{2}), Offset{1});
}

}  // namespace
}  // namespace idemsim::kafka

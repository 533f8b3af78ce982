#include "models/kafka/common/placement.hpp"

#include <gtest/gtest.h>

namespace idemsim::kafka {
namespace {

// "01 2" gives partitions 0 and 1 to the first member in order of id, and 2 to the second.
std::string layout(Assignor assignor, std::vector<Subscriber> members, int partitions) {
  std::string text;
  for (const MemberPartitions& share : assign(assignor, std::move(members), partitions)) {
    for (const Partition partition : share.partitions) text += std::to_string(index(partition));
    text += ' ';
  }
  return text;
}

std::vector<Subscriber> three() {
  return {{"C", MemberId{1}}, {"A", MemberId{2}}, {"B", MemberId{3}}};
}

// The values of Kafka's UtilsTest and of librdkafka's rdmurmur2.c.
TEST(Murmur2, MatchesTheUpstreamVectors) {
  const auto hash = [](std::string_view key) { return static_cast<std::int32_t>(murmur2(key)); };
  EXPECT_EQ(hash("21"), -973932308);
  EXPECT_EQ(hash("foobar"), -790332482);
  EXPECT_EQ(hash("abc"), 479470107);
  EXPECT_EQ(hash("a-little-bit-long-string"), -985981536);
  EXPECT_EQ(hash("a-little-bit-longer-string"), -1486304829);
  EXPECT_EQ(murmur2(""), 0x106e08d9U);
  EXPECT_EQ(murmur2("kafka"), 0xd067cf64U);
  EXPECT_EQ(murmur2("1234"), 0x9fc97b14U);
}

TEST(Partitioner, MasksTheSignBit) {
  EXPECT_EQ(partition_for("123", 3), Partition{2});
  EXPECT_EQ(partition_for("123", 12), Partition{5});
  EXPECT_EQ(partition_for("foobar", 12), Partition{6});
  EXPECT_EQ(partition_for("kafka", 12), Partition{4});
}

TEST(Partitioner, PlacesTheCoordinatorByJavasHashCode) {
  EXPECT_EQ(coordinator_for("hello", 50), 99162322 % 50);
  EXPECT_EQ(coordinator_for("polygenelubricants", 50), 0);  // Integer.MIN_VALUE
}

TEST(Assignor, RangeGivesTheRemainderToTheFirstMembers) {
  EXPECT_EQ(layout(Assignor::range, three(), 7), "012 34 56 ");
  EXPECT_EQ(layout(Assignor::range, three(), 2), "0 1  ");
}

TEST(Assignor, RoundRobinDealsInTurn) {
  EXPECT_EQ(layout(Assignor::round_robin, three(), 7), "036 14 25 ");
}

Subscriber owned(std::string_view name, std::string_view digits, int generation = 1) {
  Subscriber member{
      name, MemberId{static_cast<std::uint64_t>(name.front())}, 0, {{}, Generation{generation}}};
  for (const char digit : digits) member.owned.partitions.push_back(Partition{digit - '0'});
  return member;
}

TEST(Assignor, StickyDealsInTurnFromScratch) {
  EXPECT_EQ(layout(Assignor::sticky, three(), 7), "036 14 25 ");
}

TEST(Assignor, CooperativeStickyMovesAPartitionInTwoRounds) {
  constexpr Assignor cooperative = Assignor::cooperative_sticky;
  EXPECT_EQ(layout(cooperative, {owned("A", "024"), owned("B", "135"), owned("C", "")}, 6),
            "02 13  ");
  EXPECT_EQ(layout(cooperative, {owned("A", "02"), owned("B", "13"), owned("C", "")}, 6),
            "02 13 45 ");
  EXPECT_EQ(layout(cooperative, {owned("A", "02"), owned("C", "45")}, 6), "012 345 ");
  EXPECT_EQ(layout(cooperative, {owned("A", "012"), owned("B", "")}, 3), "01  ");
  EXPECT_EQ(layout(Assignor::sticky, {owned("A", "012"), owned("B", "")}, 3), "01 2 ");
}

TEST(Assignor, StickyGivesADisputedPartitionToTheHigherGeneration) {
  EXPECT_EQ(layout(Assignor::sticky, {owned("A", "0", 1), owned("B", "0", 2)}, 2), "1 0 ");
}

TEST(Assignor, UniformKeepsWhatItCanAndFillsMembersOneByOne) {
  EXPECT_EQ(layout(Assignor::uniform, {owned("A", "012345"), owned("B", "")}, 6), "012 345 ");
  EXPECT_EQ(layout(Assignor::uniform, {owned("A", ""), owned("B", "04"), owned("C", "")}, 7),
            "123 04 56 ");
}

TEST(Assignor, UniformLeavesAnExtraPartitionWithItsOwner) {
  EXPECT_EQ(layout(Assignor::uniform, {owned("A", ""), owned("B", "0")}, 1), " 0 ");
  EXPECT_EQ(layout(Assignor::uniform, {owned("A", ""), owned("B", "012")}, 3), "2 01 ");
}

TEST(Partitioner, PlacesAKeyAsJavaDoes) {
  EXPECT_EQ(partition_for("order-123", 3), Partition{1});
  EXPECT_EQ(partition_for("order-123", 12), Partition{1});
  EXPECT_EQ(partition_for("foobar", 3), Partition{0});
  EXPECT_EQ(partition_for("kafka", 3), Partition{1});
}

TEST(Assignor, ComparesIdsAsStrings) {
  EXPECT_EQ(
      assign(Assignor::range, {{"c-2", MemberId{2}}, {"c-10", MemberId{10}}}, 1).front().member,
      MemberId{10});
}

}  // namespace
}  // namespace idemsim::kafka

#include "sim/random.hpp"

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

namespace idemsim::sim {
namespace {

using namespace std::chrono_literals;

std::vector<Duration> sorted_draws(const Latency& latency) {
  std::vector<Duration> draws(20'000);
  for (std::size_t key = 0; key < draws.size(); ++key) draws[key] = latency.draw(Random(1), key);
  std::ranges::sort(draws);
  return draws;
}

TEST(Random, ADrawFollowsFromTheSeedAndTheKeyAlone) {
  EXPECT_EQ(Random(1).bits(7), Random(1).bits(7));
  EXPECT_NE(Random(1).bits(7), Random(2).bits(7));
  EXPECT_NE(Random(1).bits(7), Random(1).bits(8));
}

TEST(Latency, TheDefaultSpansTwentyPercentEitherWay) {
  const auto draws = sorted_draws(Latency::around(1ms));
  EXPECT_EQ(draws.front(), 800us);
  EXPECT_EQ(draws.back(), 1200us);
}

TEST(Latency, ALongTailHasItsMedianAndItsPercentile) {
  const auto draws = sorted_draws(Latency::long_tail(100ms, 1s));
  EXPECT_NEAR(static_cast<double>(draws[10'000] / 1ms), 100, 4);
  EXPECT_NEAR(static_cast<double>(draws[19'800] / 1ms), 1000, 80);
}

TEST(Uuid, IsSpeltAsVersionFour) {
  EXPECT_EQ(uuid_from(0x0123456789abcdef).substr(0, 21), "01234567-89ab-4cde-8f");
  EXPECT_EQ(uuid_from(1).size(), 36U);
}

}  // namespace
}  // namespace idemsim::sim

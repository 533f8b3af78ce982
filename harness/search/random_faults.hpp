// The random faults of one seed, chosen while the run goes on. Each seed turns some kinds of fault
// off, and has its own rate and timing, as in swarm testing. Once its faults are used up the world
// heals, and the group must then work off every order.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/search/placement.hpp"
#include "sim/random.hpp"

namespace idemsim::harness {

class RandomFaults {
 public:
  /// How many spare consumers the placer should have.
  static constexpr std::size_t spares = 3;

  /// `fault_free_points` is how many fault points the world passes with no added fault.
  RandomFaults(const FaultPlacer& placer, std::uint64_t seed, std::uint64_t fault_free_points);

  /// The seed that the scenario is to be played with.
  std::uint64_t seed() const { return seed_; }
  /// The `FaultHook`: the step to add at this point, if any.
  std::optional<Step> operator()(const FaultPoint& point);
  /// The kind of each step that it has added.
  const std::vector<std::size_t>& kinds() const { return kinds_; }

 private:
  std::optional<Placement> choose(const FaultPoint& point);
  void vary_timing(Step& step, const Placement& placement);

  const FaultPlacer& placer_;
  std::uint64_t seed_;
  std::vector<std::size_t> kinds_;
  sim::Draws draws_;
  FaultSet enabled_;
  std::uint64_t faults_left_ = 0;
  int long_faults_left_ = 0;
  /// One in this many points gets a fault. The second is for points that an earlier fault led to.
  std::uint64_t odds_ = 1;
  std::uint64_t odds_after_a_fault_ = 1;
  bool exact_timing_ = true;
  /// The order that the last fault was about.
  std::optional<PaymentId> last_order_;
};

}  // namespace idemsim::harness

// One seed's random faults, added to a run as it goes. Each seed turns some kinds of fault off and
// has its own rate and timing. Once its faults are spent the world heals, and the group must drain.
#pragma once

#include <vector>

#include "harness/search/placement.hpp"
#include "sim/random.hpp"

namespace idemsim::harness {

class RandomFaults {
 public:
  static constexpr std::size_t spares = 3;

  /// `calm_points` is how many points the world has with no added fault.
  RandomFaults(const FaultPlacer& placer, std::uint64_t seed, std::uint64_t calm_points);

  /// The scenario to play with `look` as the lookout. Afterwards it holds the faults that fired.
  const Scenario& scenario() const { return scenario_; }
  const std::vector<std::size_t>& kinds() const { return kinds_; }
  void look(const FaultPoint& point);

 private:
  std::uint64_t below(std::uint64_t bound) { return random_.bits(draws_++) % bound; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }
  std::optional<Placement> choose(const FaultPoint& point);
  void vary_timing(Step& step, const Placement& placement);

  const FaultPlacer& placer_;
  Scenario scenario_;
  std::vector<std::size_t> kinds_;
  sim::Random random_;
  std::uint64_t draws_ = 0;

  FaultSet enabled_;
  std::uint64_t faults_left_ = 0;
  int long_faults_left_ = 0;
  /// The odds against a fault at a point, and at one in the wake of the last fault.
  std::uint64_t odds_ = 1;
  std::uint64_t wake_odds_ = 1;
  bool exact_timing_ = true;
  std::optional<PaymentId> last_struck_;
};

}  // namespace idemsim::harness

// Works out which faults can strike at a fault point, and the script step that each one becomes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/search/alphabet.hpp"
#include "harness/spec/fault_point.hpp"

namespace idemsim::harness {

/// One fault at one point.
struct Placement {
  Trigger trigger;
  /// `FaultPoint::number` and `FaultPoint::ordinal`.
  std::uint64_t point = 0;
  std::uint32_t ordinal = 0;
  /// A position in `Alphabet::faults`.
  std::uint32_t fault = 0;
  ConsumerId caller{};
  /// The consumer that the fault is done to, if it is done to one.
  std::optional<ConsumerId> target;
  std::optional<PaymentId> order;
  /// For a `fail`, as `Step::error`.
  std::uint8_t error = 0;
  /// For a `race`: if set, this takes the place of the fault's duration.
  std::optional<Duration> hold;
  /// `FaultPoint::after_a_skip` and `FaultPoint::at`.
  bool after_a_skip = false;
  Time at;
};

class FaultPlacer {
 public:
  /// Adds `spares` consumers to the world, which a `start` fault can scale out with.
  FaultPlacer(Scenario world, const Alphabet& alphabet, std::size_t spares);

  const Scenario& world() const { return world_; }
  const Alphabet& alphabet() const { return alphabet_; }
  /// The first member that the scenario's own script never ends for good, if there is one.
  std::optional<ConsumerId> surviving_member() const;

  /// Appends every fault that would have an effect at the point, in the alphabet's order.
  void place(const FaultPoint& point, std::vector<Placement>& placements) const;
  Step step_for(const Placement& placement) const;

 private:
  void place_on_the_call(const Placement& placement, std::vector<Placement>& placements) const;
  std::vector<ConsumerId> targets_of(Action action, const FaultPoint& point) const;

  Scenario world_;
  const Alphabet& alphabet_;
  std::size_t first_spare_;
  Time last_order_;
  /// For each consumer, whether the scenario's own script may end it for good.
  std::vector<bool> ended_by_script_;
};

}  // namespace idemsim::harness

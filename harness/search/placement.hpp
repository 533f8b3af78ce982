// Which faults can strike at a point, and the script step that each comes to.
#pragma once

#include <vector>

#include "harness/search/alphabet.hpp"
#include "harness/spec/fault_point.hpp"

namespace idemsim::harness {

struct Placement {
  Trigger trigger;
  /// How many points the run had passed before this one.
  std::uint64_t point = 0;
  std::uint32_t ordinal = 0;
  /// A place in the alphabet.
  std::uint32_t fault = 0;
  ConsumerId caller{};
  /// For the actions that have one.
  std::optional<ConsumerId> target;
  std::optional<PaymentId> order;
};

class FaultPlacer {
 public:
  /// Adds `spares` consumers to the world, for `start` to scale out with.
  FaultPlacer(Scenario world, const Alphabet& alphabet, std::size_t spares);

  const Scenario& world() const { return world_; }
  const Alphabet& alphabet() const { return alphabet_; }
  /// A member that the scenario's own script leaves running.
  std::optional<ConsumerId> mainstay() const;

  /// What `place` needs of a point, kept for after the run.
  struct Site {
    Placement placement;
    Time at;
    bool caller_waits = false;
    bool transaction_open = false;
    std::vector<Presence> presence;
  };
  void capture(const FaultPoint& point, std::uint64_t number, Site& site) const;

  /// Appends every fault that would have an effect there, in the alphabet's order.
  void place(const Site& site, std::vector<Placement>& placements) const;
  Step step_for(const Placement& placement) const;

 private:
  std::vector<ConsumerId> targets_of(Action action, const Site& site) const;

  Scenario world_;
  const Alphabet& alphabet_;
  std::size_t first_spare_;
  /// By consumer: the scenario's own script may end it for good.
  std::vector<bool> doomed_;
};

}  // namespace idemsim::harness

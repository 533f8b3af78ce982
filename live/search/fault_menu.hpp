// Chooses the faults to try at the points that a real service has passed. A real case takes
// seconds, so a fault is left out where the same fault at the next or the last point has the same
// effect.
#pragma once

#include <span>

#include "harness/search/placement.hpp"
#include "harness/search/worlds.hpp"
#include "live/executor/case.hpp"

namespace idemsim::live {

/// Faults to add to a world, on fresh orders. In them, A is the consumer that gets the first order.
struct PlannedCase {
  std::vector<harness::Step> script;
  /// For each step, the call that it is meant to strike.
  std::vector<SeenPoint> targets;
  const harness::SearchWorld* world = &harness::world_named("one-order");
  /// Only an instance's first order makes the call, as to fill a cache.
  bool needs_new_instances = false;
  /// It was planned for a call that the usual order does not make.
  bool is_a_follow_up = false;
  /// The call is late, and may take this long to come.
  Duration wait{};

  std::uint32_t orders() const { return world->scenario.workload.size(); }
  /// Whether its faults can disturb other orders, or other orders can keep them from striking.
  bool must_be_alone() const;
};

/// How long the faults must be to outlast what the service was seen to rely on.
struct FaultLengths {
  Duration outage{};
  Duration delay{};
  std::vector<Duration> pauses;
};

/// The kinds of fault that a search of a real service tries.
harness::FaultSet searched_faults();

class FaultMenu {
 public:
  FaultMenu(const harness::Scenario& world, const harness::FaultSet& kinds,
            const FaultLengths& lengths);
  FaultMenu(const FaultMenu&) = delete;
  FaultMenu& operator=(const FaultMenu&) = delete;
  ~FaultMenu() = default;

  /// Every single fault for an order that passes these points, with the likeliest to harm it first.
  std::vector<PlannedCase> single_faults(std::span<const SeenPoint> points) const;
  /// A few faults on the second order of a world, whose orders pass these points.
  std::vector<PlannedCase> faults_among_orders(const harness::SearchWorld& world,
                                               std::span<const SeenPoint> points) const;
  /// `first` with a further fault, at a point that only `first` has led to. Its script may be
  /// empty.
  std::vector<PlannedCase> typical_faults(const PlannedCase& first, const SeenPoint& point) const;

 private:
  std::vector<harness::Step> steps_at(const SeenPoint& point) const;
  bool is_worth_playing(const harness::Step& step, const SeenPoint& point,
                        std::span<const SeenPoint> points) const;

  harness::Alphabet alphabet_;
  harness::FaultPlacer placer_;
};

}  // namespace idemsim::live

// Chooses the faults to try at the points that a real service has passed. A real case takes
// seconds, so a fault is left out where the same fault at the next or the last point has the same
// effect.
#pragma once

#include <span>

#include "harness/search/placement.hpp"
#include "live/executor/service_executor.hpp"

namespace idemsim::studies {

/// How long the faults must be to outlast what the service was seen to rely on.
struct FaultLengths {
  Duration outage{};
  Duration delay{};
  std::vector<Duration> pauses;
};

/// None is longer than `longest`.
FaultLengths lengths_for(const harness::Scenario& world, const live::Baseline& baseline,
                         Duration longest);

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
  std::vector<live::PlannedCase> single_faults(std::span<const live::SeenPoint> points) const;
  /// A few faults on the second order of a world, whose orders pass these points.
  std::vector<live::PlannedCase> faults_among_orders(const harness::SearchWorld& world,
                                                     std::span<const live::SeenPoint> points) const;
  /// `first` with a further fault, at a point that only `first` has led to. Its script may be
  /// empty.
  std::vector<live::PlannedCase> typical_faults(const live::PlannedCase& first,
                                                const live::SeenPoint& point) const;

 private:
  std::vector<harness::Step> steps_at(const live::SeenPoint& point) const;
  bool is_worth_playing(const harness::Step& step, const live::SeenPoint& point,
                        std::span<const live::SeenPoint> points) const;

  harness::Alphabet alphabet_;
  harness::FaultPlacer placer_;
};

}  // namespace idemsim::studies

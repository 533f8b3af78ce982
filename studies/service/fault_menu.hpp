// Chooses the faults to try at the points that a real service has passed. A real case costs
// far more than a simulated one, so a fault is left out where the same fault at the next or the
// last point has the same effect.
#pragma once

#include <span>

#include "harness/search/placement.hpp"
#include "live/executor/service_executor.hpp"
#include "studies/service/fault_lengths.hpp"

namespace idemsim::studies {

/// The kinds of fault that a search of a real service tries.
harness::FaultSet searched_faults();

/// The last call before a case's fault whose effect outlasts a lost connection, or 0.
live::CallKey last_lasting_write(std::span<const live::SeenPoint> points);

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
  /// `first` with a further fault, at a call that the service repeats as it recovers from `first`.
  std::vector<live::PlannedCase> faults_in_the_recovery(const live::PlannedCase& first,
                                                        const live::SeenPoint& point) const;
  /// Faults that bring the one order of a world back after midnight.
  std::vector<live::PlannedCase> faults_across_midnight(
      const harness::SearchWorld& world, std::span<const live::SeenPoint> points) const;
  /// For a harmless case with one fault: the same fault in its next length, and just past the
  /// `timeout` that the case has shown. If it is `like_an_earlier_one`, its next length is the
  /// longest.
  std::vector<live::PlannedCase> other_lengths(const live::PlannedCase& harmless, Timeout timeout,
                                               bool like_an_earlier_one) const;
  /// For a harmless outage: the same with more steps of the clock, to use up the service's retries.
  std::optional<live::PlannedCase> with_more_retries(const live::PlannedCase& harmless) const;
  /// For a world with a fault of its own, such as a lost reply: an outage of each server that
  /// begins with that fault, and lasts until the gateway has forgotten its keys.
  std::vector<live::PlannedCase> outages_at_its_step(const harness::SearchWorld& world,
                                                     std::span<const live::SeenPoint> points) const;

 private:
  std::vector<harness::Step> steps_at(const live::SeenPoint& point) const;
  bool is_worth_playing(const harness::Step& step, const live::SeenPoint& point,
                        std::span<const live::SeenPoint> points) const;

  FaultLengths lengths_;
  harness::Alphabet alphabet_;
  harness::FaultPlacer placer_;
};

}  // namespace idemsim::studies

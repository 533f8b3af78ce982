// Estimates how long the remaining cases of a search will take.
#pragma once

#include <chrono>

#include "live/executor/planned_case.hpp"

namespace idemsim::studies {

/// The cheapest cases are played first, so their mean would promise too much. Each case is
/// therefore weighed by its faults, and the cases that have been played only show how slow this
/// service is.
class TimeLeft {
 public:
  /// About how long the case takes with a Spring service on two cores.
  static Duration usual_length_of(const live::PlannedCase& planned) {
    using namespace std::chrono_literals;
    Duration length = planned.needs_new_instances ? 10s : 200ms;
    for (const harness::Step& step : planned.script) {
      if (step.action == harness::Action::crash || step.action == harness::Action::stop)
        length += 4s;
      if (step.action == harness::Action::rewind) length += 8s;
      if (step.duration > 0s) length += 1s;
    }
    return length + planned.steps_for_retries * 6ms;
  }

  void on_played(const live::PlannedCase& planned) { usual_ += usual_length_of(planned); }

  /// `spent` is the time that the played cases took, and `usual` the usual length of the others.
  Duration estimate(Duration spent, Duration usual) const {
    // A few cases say little about the rest, so they count only together with some usual ones.
    constexpr std::chrono::duration<double> assumed = std::chrono::seconds(10);
    return std::chrono::ceil<Duration>(usual * ((spent + assumed) / (usual_ + assumed)));
  }

 private:
  Duration usual_{};
};

}  // namespace idemsim::studies

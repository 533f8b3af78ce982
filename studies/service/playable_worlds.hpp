// Which of the worlds of `verify` a real service gets.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "harness/search/worlds.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::studies {

struct PlayableWorlds {
  /// In the order of `all_worlds()`, and without one-order, which every search has. The worlds of
  /// the service's own events come last.
  std::vector<const harness::SearchWorld*> playable;
  /// For each reason to leave worlds out, a clause with their names.
  std::vector<std::string> left_out;
  std::list<harness::SearchWorld> of_events;
};

/// `charge` is as the settings and the service file have it. `can_leap` is whether days can pass.
PlayableWorlds playable_worlds(const live::ServiceFile& service, ChargeKind charge,
                               const harness::FaultSet& chosen, bool can_leap);

}  // namespace idemsim::studies

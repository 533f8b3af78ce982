#pragma once

#include "harness/spec/fault_kind.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::live {

bool is_playable(const harness::Step& step);
/// Such a step would outlast its case, so no other case may follow it on the same servers.
constexpr bool changes_the_topic(harness::Action action) {
  return action == harness::Action::add_partitions || action == harness::Action::recreate_topic;
}
/// Whether real servers can play the action, and go on to another case afterwards.
constexpr bool fits_shared_servers(harness::Action action) {
  return info_of(action).playable_live && !changes_the_topic(action);
}
/// The kinds of fault that can be played on real servers which several cases share.
harness::FaultSet playable_faults();

/// Refuses a step or a setting that real servers cannot be made to follow.
void require_playable(const harness::Scenario& scenario, const std::string& source);
/// For a run in real time: refuses a script that lasts beyond `time_limit`.
void require_short_enough(const harness::Scenario& scenario, const std::string& source,
                          Duration time_limit);

}  // namespace idemsim::live

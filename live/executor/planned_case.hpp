// A case of the search of a service, before it has orders of its own.
#pragma once

#include <vector>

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
  /// As in a Pace.
  std::int64_t steps_for_retries = 0;
  /// The call is late, and may take this long to come.
  Duration wait{};
  /// Added to --settle when the case is confirmed, if its harm came only after it had ended.
  Duration extra_settle{};
  /// These two are as in a Case.
  std::optional<CallToHold> call_to_hold;
  TrialChange trial_change;

  std::uint32_t orders() const { return world->scenario.workload.size(); }
  /// Whether its faults can disturb other orders, or other orders can keep them from striking.
  bool must_be_alone() const;
  bool is_in_the_main_world() const { return world == PlannedCase().world; }
  /// Whether one of the service file's events follows the order of its world.
  bool has_an_event_after_its_order() const;
  /// `settings` with the world's orders and with the script. The last two are as for
  /// `add_the_world`.
  harness::Scenario scenario_in(harness::Scenario settings, Partition partition,
                                std::uint32_t first_id) const;
};

/// A scenario's time 0 is midnight. This tells whether its first order comes just before the next.
bool begins_before_midnight(const harness::Scenario& scenario);

/// Gives `scenario` the world's orders, from time 0 on, and adds the world's own steps to its
/// script. The world's partition 0 becomes `partition`, and `first_id` is as for `fresh_order`.
void add_the_world(const harness::SearchWorld& world, Partition partition, std::uint32_t first_id,
                   harness::Scenario& scenario);

}  // namespace idemsim::live

#include "harness/search/searched_states.hpp"

#include <algorithm>

#include "harness/spec/limits.hpp"
#include "sim/hash.hpp"

namespace idemsim::harness {
namespace {

// A run with more quiet points than this is merged only at its first ones, to save memory.
constexpr std::size_t most_states_of_a_run = 64;

}  // namespace

std::optional<Duration> state_horizon_for(const Scenario& world, const SearchPlan& plan,
                                          const Alphabet& alphabet) {
  if (plan.plain || plan.max_faults < 2) return std::nullopt;
  // A state says what a store holds, but not which of that it would lose in a failover. So a second
  // fault of that kind is played from every state, and a third would need the same of each second.
  for (const Step& step : world.script) {
    if (step.last || info_of(step.action).depends_on_store_history) return std::nullopt;
  }
  Duration longest{};
  for (const Fault& fault : alphabet.faults) {
    if (info_of(fault.action()).depends_on_store_history && plan.max_faults > 2)
      return std::nullopt;
    if (!fault.from_ladder) longest = std::max(longest, fault.duration);
  }
  // A script that is merged has had its first fault. The scenario's own steps may be still to come.
  Duration horizon = (longest + world.deadline) * (plan.max_faults - 1);
  for (const Step& step : world.script) {
    const Duration span = step.wait + step.duration + step.restart_after.value_or(Duration::zero());
    horizon = std::min(horizon + span + world.deadline, limits::duration * plan.max_faults);
  }
  return horizon;
}

std::vector<PassedState> states_passed_by(const Playback& run, std::span<const Branch> children) {
  const auto mergeable = std::ranges::find(children, false, &Branch::depends_on_store_history);
  std::vector<PassedState> states;
  for (const FaultPoint& point : run.points) {
    if (!point.state) continue;
    const auto first_child =
        std::ranges::lower_bound(mergeable, children.end(), point.number, {},
                                 [](const Branch& child) { return child.placement.point; });
    // The state does not say how near the deadline is. A run that it ends may have missed points
    // which another run from this state lives to see.
    const auto points_left =
        run.result.ending == Ending::drained ? 0 : run.points.data() + run.points.size() - &point;
    states.push_back({sim::key_of(sim::hash_words(*point.state), points_left),
                      static_cast<std::uint64_t>(first_child - children.begin())});
    if (states.size() == most_states_of_a_run) break;
  }
  return states;
}

// The script's own states are added only afterwards. A run that comes back to a state of its own
// must still be followed to its end, since no other script covers the rest of it.
std::uint64_t SearchedStates::children_to_play(std::span<const PassedState> states,
                                               std::uint64_t children) {
  const auto searched = std::ranges::find_if(
      states, [this](const PassedState& state) { return digests_.contains(state.digest); });
  for (auto state = states.begin(); state != searched; ++state) digests_.insert(state->digest);
  return searched == states.end() ? children : searched->children_before;
}

}  // namespace idemsim::harness

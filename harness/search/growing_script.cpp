#include "harness/search/growing_script.hpp"

#include <chrono>

#include "harness/search/branching.hpp"

namespace idemsim::harness {
namespace {

// After a jump, the job of another process may be the first to come upon an order.
bool is_the_same_fault(const Placement& one, const Placement& other) {
  Trigger trigger = one.trigger;
  trigger.nth = other.trigger.nth;
  const bool has_the_same_target =
      one.caller == other.caller ? one.target == other.target
                                 : (one.target == one.caller) == (other.target == other.caller);
  return trigger == other.trigger && one.ordinal == other.ordinal && one.fault == other.fault &&
         has_the_same_target && one.error == other.error;
}

std::optional<Placement> nearest_to(const Placement& wanted, const std::vector<Branch>& branches) {
  const auto distance = [&wanted](const Placement& placement) {
    return std::chrono::abs(placement.at - wanted.at);
  };
  std::optional<Placement> nearest;
  for (const Branch& branch : branches) {
    const Placement& placement = branch.placement;
    if (is_the_same_fault(placement, wanted) &&
        (!nearest || distance(placement) < distance(*nearest)))
      nearest = placement;
  }
  return nearest;
}

}  // namespace

void GrowingScript::push(const Placement& placement) {
  scenario.script.push_back(placer.step_for(placement));
  placements.push_back(placement);
}

void GrowingScript::pop() {
  scenario.script.pop_back();
  placements.pop_back();
}

std::vector<std::size_t> GrowingScript::kinds() const {
  std::vector<std::size_t> all;
  all.reserve(placements.size());
  for (const Placement& placement : placements) all.push_back(fault_of(placement).kind);
  return all;
}

std::optional<Failure> play_in_full(const SearchRound& round, Executor& executor,
                                    const GrowingScript& script, SearchUnit& unit) {
  GrowingScript full(script.placer);
  const auto play = [&](const PlayOptions& options) {
    std::optional<Playback> run = round.play(executor, full.scenario, options);
    unit.interrupted = !run;
    return run;
  };
  for (const Placement& wanted : script.placements) {
    std::optional<Placement> placement = wanted;
    if (wanted.after_a_skip) {
      const Placement* last = full.placements.empty() ? nullptr : &full.placements.back();
      const auto run = play(options_for_branching(last));
      const auto branches = run ? branches_of(*run, script.placer, last) : std::nullopt;
      placement = branches ? nearest_to(wanted, *branches) : std::nullopt;
    }
    if (!placement) return std::nullopt;
    full.push(*placement);
  }
  std::optional<Playback> run = play({});
  if (!run) return std::nullopt;
  return Failure{std::move(full.scenario), std::move(run->result)};
}

}  // namespace idemsim::harness

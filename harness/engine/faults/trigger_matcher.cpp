#include "harness/engine/faults/trigger_matcher.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

bool matches(const Trigger& trigger, sim::Phase phase, const sim::CallSite& site,
             sim::HostId caller) {
  if (index(trigger.operation) != site.operation) return false;
  // A fetch usually waits at the broker before its order exists. It changes nothing there, so the
  // consumer cannot tell a fault before it from one after it.
  const bool fetches_order = trigger.operation == Operation::fetch && trigger.order;
  return phase == (fetches_order ? sim::Phase::after : trigger.phase) &&
         (!trigger.consumer || host_of(*trigger.consumer) == caller) &&
         (!trigger.order || std::ranges::count(site.subjects, index(*trigger.order)) > 0);
}

bool pauses_the_sender(const Step& step, sim::HostId caller) {
  return step.action == Action::pause && step.when->phase == sim::Phase::before &&
         step.wait == Duration{} && (!step.consumer || host_of(*step.consumer) == caller);
}

}  // namespace

TriggerMatcher::TriggerMatcher(const std::vector<Step>& script,
                               std::function<void(const Firing&)> fire)
    : script_(script), fire_(std::move(fire)) {
  for (std::uint32_t step = 0; step < script.size(); ++step) watch(step);
}

void TriggerMatcher::watch(std::uint32_t step) {
  if (!script_[step].when) return;
  watches_.push_back({step});
  count_pending(*script_[step].when, 1);
}

void TriggerMatcher::stop_watching(std::uint32_t step) {
  const auto found = std::ranges::find(watches_, step, &Watch::step);
  if (found == watches_.end()) return;
  const Trigger& trigger = *script_[step].when;
  if (found->firings != trigger.times) count_pending(trigger, -1);
  watches_.erase(found);
}

void TriggerMatcher::count_pending(const Trigger& trigger, int change) {
  pending_.at(index(trigger.operation)) += change;
  if (!trigger.order) pending_without_order_.at(index(trigger.operation)) += change;
}

sim::Interference TriggerMatcher::intercept(sim::Phase phase, const sim::CallSite& site,
                                            const sim::Process& caller) {
  seen_.set(site.operation);
  sim::Interference interference;
  Duration pause{};
  for (Watch& watch : watches_) {
    const Step& step = script_[watch.step];
    const Trigger& trigger = *step.when;
    if (watch.firings == trigger.times || !matches(trigger, phase, site, caller.host().id()))
      continue;

    std::optional<PaymentId> order = trigger.order;
    if (!order && !site.subjects.empty()) order = PaymentId{site.subjects.front()};
    if (step.action == Action::resend && !step.order && !order) continue;
    if (++watch.matches < trigger.nth) {
      if (watch.step < exact_steps_) caller.scheduler().activity().note_change();
      continue;
    }
    if (++watch.firings == trigger.times) count_pending(trigger, -1);
    fire_step({watch.step, caller.host().id(), order, watch.firings == 1}, interference, pause);
  }

  if (!observer_ || !is_searched(Operation{site.operation})) return interference;
  auto added = static_cast<std::uint32_t>(script_.size());
  observer_(phase, site, caller);
  for (; added < script_.size(); ++added) {
    fire_step({added, caller.host().id(), script_[added].when->order}, interference, pause);
  }
  return interference;
}

void TriggerMatcher::fire_step(Firing firing, sim::Interference& interference, Duration& pause) {
  const Step& step = script_[firing.step];
  if (step.action == Action::drop) interference.drop = true;
  if (step.action == Action::reset) interference.reset = true;
  if (step.action == Action::race) interference.hold += step.duration;
  if (step.action == Action::delay) {
    firing.held_up = pause + interference.delay;
    interference.delay += step.duration;
  }
  if (pauses_the_sender(step, firing.caller)) {
    firing.held_up = interference.delay;
    pause = std::max(pause, step.duration);
  }
  if (step.action == Action::fail && !interference.error) interference.error = step.error;
  fire_(firing);
}

void TriggerMatcher::add_to(sim::StateDigest& digest) const {
  // These are fixed for a run, follow from the watches, or only go into the result.
  digest.leave_out(fire_, observer_, exact_steps_, pending_, pending_without_order_, seen_);

  for (const Watch& watch : watches_) {
    const Trigger& trigger = *script_[watch.step].when;
    if (watch.firings == trigger.times) continue;
    digest.add(watch.step,
               trigger.times ? watch.matches : std::min<std::uint64_t>(watch.matches, trigger.nth));
  }
}

}  // namespace idemsim::harness

#include "harness/search/placement.hpp"

#include <algorithm>
#include <utility>

#include "harness/spec/limits.hpp"
#include "harness/spec/operation_errors.hpp"

namespace idemsim::harness {

FaultPlacer::FaultPlacer(Scenario world, const Alphabet& alphabet, std::size_t spares)
    : world_(std::move(world)), alphabet_(alphabet), first_spare_(world_.consumers.size()) {
  std::vector<std::string>& names = world_.consumers;
  const std::size_t wanted = std::min(first_spare_ + spares, limits::consumers);
  for (std::size_t tried = 0; names.size() < wanted; ++tried) {
    std::string name(1, static_cast<char>('A' + tried % 26));
    if (tried >= 26) name += std::to_string(tried / 26 + 1);
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }

  doomed_.resize(names.size());
  for (const Step& step : world_.script) {
    if (step.action != Action::stop && (!kills(step.action) || step.restart_after)) continue;
    if (const auto target = step.consumer ? step.consumer : step.when->consumer) {
      doomed_[index(*target)] = true;
    } else {
      doomed_.assign(names.size(), true);
    }
  }
}

std::optional<ConsumerId> FaultPlacer::mainstay() const {
  for (std::uint32_t member = 0; member < world_.members; ++member) {
    if (!doomed_[member]) return ConsumerId{member};
  }
  return std::nullopt;
}

void FaultPlacer::capture(const FaultPoint& point, std::uint64_t number, Site& site) const {
  site.placement = {point.trigger, number, point.ordinal, 0, point.caller, {}, point.order};
  site.at = point.at;
  site.caller_waits = point.caller_waits;
  site.transaction_open = point.transaction_open;
  site.presence.resize(world_.consumers.size());
  for (std::uint32_t consumer = 0; consumer < site.presence.size(); ++consumer) {
    site.presence[consumer] = point.presence(ConsumerId{consumer});
  }
}

std::vector<ConsumerId> FaultPlacer::targets_of(Action action, const Site& site) const {
  const auto holds_the_fort = [&](std::size_t place) {
    return site.presence[place].staying && !doomed_[place] &&
           static_cast<ConsumerId>(place) != world_.relay;
  };
  std::size_t holders = 0;
  for (std::size_t place = 0; place < site.presence.size(); ++place)
    holders += holds_the_fort(place) ? 1 : 0;

  std::vector<ConsumerId> targets;
  for (std::size_t place = 0; place < site.presence.size(); ++place) {
    const auto consumer = static_cast<ConsumerId>(place);
    const auto [alive, staying] = site.presence[place];
    bool fits = alive;
    if (action == Action::start)
      fits = !staying && (place < world_.members || place >= first_spare_);
    if (action == Action::stop) {
      fits = alive && staying && consumer != world_.relay &&
             holders > (holds_the_fort(place) ? 1U : 0U);
    }
    if (fits) targets.push_back(consumer);
    // One spare is as good as another.
    if (fits && action == Action::start && place >= first_spare_) break;
  }
  // A fault on the caller tells the plainer story, so it comes first.
  std::ranges::sort(targets, {}, [&site](ConsumerId each) {
    return std::pair(each != site.placement.caller, each);
  });
  return targets;
}

void FaultPlacer::place(const Site& site, std::vector<Placement>& placements) const {
  const Service called = service_of(site.placement.trigger.operation, world_.charge);
  std::vector<ConsumerId> targets;
  Placement placement = site.placement;
  for (const Fault& fault : alphabet_.faults) {
    const Action action = fault.action();
    if (targets_a_consumer(action)) {
      if (placement.fault == 0 || (&fault - 1)->action() != action)
        targets = targets_of(action, site);
      for (const ConsumerId target : targets) placements.emplace_back(placement).target = target;
    } else if (is_about_the_call(action) ? fault.service() == called && site.caller_waits
                                         : action != Action::resend || placement.order) {
      placements.push_back(placement);
    }
    ++placement.fault;
  }
}

Step FaultPlacer::step_for(const Placement& placement) const {
  const Fault& fault = alphabet_.faults[placement.fault];
  Step step{.when = placement.trigger,
            .action = fault.action(),
            .duration = fault.duration,
            .service = fault.service().value_or(Service::kafka),
            .mode = fault.mode,
            .new_event_id = fault.new_event_id,
            .broker = fault.broker};
  const ActionInfo& action = info_of(step.action);
  if (placement.target != placement.caller) step.consumer = placement.target;
  if (kills(step.action)) step.restart_after = std::exchange(step.duration, {});
  if (action.required_keys.contains(StepKey::last)) step.last = fault.lag;
  if (action.takes(StepKey::error)) step.error = default_error(placement.trigger.operation);
  if (action.takes(StepKey::from)) step.from = {step.service};
  if (action.takes(StepKey::latency)) step.latency = sim::Latency::fixed(fault.duration);
  if (action.takes(StepKey::order) && !placement.trigger.order) step.order = placement.order;
  return step;
}

}  // namespace idemsim::harness

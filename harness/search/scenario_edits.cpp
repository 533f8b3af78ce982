#include "harness/search/scenario_edits.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

// Replaces each id in the script with `position_of(id)`, and drops a step if that has no value.
template <class Id, class PositionOf>
void renumber(std::vector<Step>& script, std::optional<Id> Step::* target,
              std::optional<Id> Trigger::* filter, PositionOf position_of) {
  const auto moved = [&position_of](std::optional<Id>& id) {
    if (!id) return true;
    id = position_of(*id);
    return id.has_value();
  };
  std::vector<Step> kept;
  for (Step& step : script) {
    if (moved(step.*target) && (!step.when || moved((*step.when).*filter)))
      kept.push_back(std::move(step));
  }
  script = std::move(kept);
}

Scenario with_consumers(Scenario scenario, const std::vector<ConsumerId>& kept) {
  const auto position_of = [&kept](ConsumerId consumer) -> std::optional<ConsumerId> {
    const auto found = std::ranges::find(kept, consumer);
    if (found == kept.end()) return std::nullopt;
    return static_cast<ConsumerId>(found - kept.begin());
  };
  renumber(scenario.script, &Step::consumer, &Trigger::consumer, position_of);
  if (scenario.relay) scenario.relay = position_of(*scenario.relay);
  std::vector<std::string> names;
  names.reserve(kept.size());
  for (const ConsumerId consumer : kept) names.push_back(scenario.consumers[index(consumer)]);
  scenario.consumers = std::move(names);
  return scenario;
}

}  // namespace

Scenario without_steps(Scenario scenario, std::size_t first, std::size_t count) {
  const auto from = scenario.script.begin() + static_cast<std::ptrdiff_t>(first);
  scenario.script.erase(from, from + static_cast<std::ptrdiff_t>(count));
  return scenario;
}

Scenario with_only_orders(const Scenario& scenario, std::span<const PaymentId> kept) {
  Scenario smaller = scenario;
  Workload& workload = smaller.workload;
  workload.listed.clear();
  // The first N numbered orders are written as a count. A list of millions would not fit in a file.
  if (scenario.workload.listed.empty() && kept.size() > 100 &&
      index(kept.back()) + 1 == kept.size()) {
    workload.count = static_cast<std::uint32_t>(kept.size());
  } else {
    for (const PaymentId payment : kept) workload.listed.push_back(scenario.workload[payment]);
  }
  renumber(smaller.script, &Step::order, &Trigger::order,
           [kept](PaymentId payment) -> std::optional<PaymentId> {
             const auto found = std::ranges::lower_bound(kept, payment);
             if (found == kept.end() || *found != payment) return std::nullopt;
             return static_cast<PaymentId>(found - kept.begin());
           });
  return smaller;
}

Scenario without_member(Scenario scenario, std::size_t member) {
  std::vector<ConsumerId> kept;
  for (std::uint32_t number = 0; number < scenario.consumers.size(); ++number) {
    if (number != member) kept.push_back(ConsumerId{number});
  }
  if (member < scenario.members) --scenario.members;
  for (Application& application : scenario.applications)
    std::erase(application.members, scenario.consumers[member]);
  return with_consumers(std::move(scenario), kept);
}

Scenario with_partitions(Scenario scenario, int partitions) {
  scenario.kafka.partitions = partitions;
  for (Payment& payment : scenario.workload.listed) {
    if (payment.partition)
      payment.partition = Partition{static_cast<int>(*payment.partition) % partitions};
  }
  return scenario;
}

Scenario tidied(Scenario scenario) {
  std::vector<ConsumerId> kept;
  const auto keep = [&kept](ConsumerId consumer) {
    if (std::ranges::count(kept, consumer) == 0) kept.push_back(consumer);
  };
  for (std::uint32_t member = 0; member < scenario.members; ++member)
    kept.push_back(ConsumerId{member});
  for (const Application& application : scenario.applications) {
    for (const std::string& name : application.members)
      keep(static_cast<ConsumerId>(std::ranges::find(scenario.consumers, name) -
                                   scenario.consumers.begin()));
  }
  if (scenario.strategy.has_relay()) keep(*scenario.relay);
  for (const Step& step : scenario.script) {
    const bool names_relay =
        step.consumer == scenario.relay || (step.when && step.when->consumer == scenario.relay);
    if (scenario.relay && names_relay) keep(*scenario.relay);
    if (step.action == Action::start && step.consumer) keep(*step.consumer);
  }
  return with_consumers(std::move(scenario), kept);
}

}  // namespace idemsim::harness

#include "studies/service/playable_worlds.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "live/executor/planned_case.hpp"
#include "live/executor/playable.hpp"

namespace idemsim::studies {
namespace {

using Needs = harness::SearchWorld::Needs;

// What the world needs and the search of a service lacks. It is empty if the world can be played.
std::string_view missing_for(const harness::SearchWorld& world, bool can_leap) {
  const harness::Scenario& scenario = world.scenario;
  const std::vector<Payment>& orders = scenario.workload.listed;
  if (world.needs == Needs::cancellations || world.needs == Needs::second_payments)
    return "a second kind of event for an order";
  if (orders.empty()) return "more orders than there is time for";

  if (scenario.members != 2 || scenario.kafka.client.concurrency != 1)
    return "other consumers than two instances";
  const bool takes_hours = orders.front().at > Time(std::chrono::minutes(1)) ||
                           std::ranges::all_of(world.passes, &harness::WorldPass::has_long_faults);
  if (takes_hours && !can_leap) return "hours to pass";
  const harness::FaultSet playable = harness::fault_kinds_where(
      [](harness::FaultKind kind) { return live::fits_shared_servers(kind.action); });
  const harness::FaultSet& faults = world.passes.front().faults;
  const bool is_playable = std::ranges::all_of(scenario.script, live::is_playable) &&
                           (faults.none() || (faults & playable).any());
  return is_playable ? "" : "a step that is only simulated";
}

harness::SearchWorld world_of_event(const std::string& event, bool comes_first) {
  const harness::ScenarioFile file(
      fmt::format(
          R"({{"description": "An order {1} its {0}.", "group": {{"members": ["A", "B"]}}, "workload": {{"orders": [
          {{"id": "1", "amount": 4999, "at": "{2}s"}}, {{"id": "2", "order_id": "1", "type": "{0}", "amount": 4999, "at": "{3}s"}}]}}}})",
          event, comes_first ? "comes after" : "is followed by", comes_first ? 2 : 0,
          comes_first ? 0 : 1),
      event + (comes_first ? "-before-its-order" : "-after-its-order"));
  return {file, file.read()};
}

}  // namespace

PlayableWorlds playable_worlds(const live::ServiceFile& service, ChargeKind charge,
                               const harness::FaultSet& chosen, bool can_leap) {
  const bool has_a_gateway =
      charge == ChargeKind::gateway && service.charge().kind == live::Effect::Kind::http;
  PlayableWorlds worlds;
  std::map<std::string_view, std::vector<std::string>> unplayable;
  for (const harness::SearchWorld& world : harness::all_worlds()) {
    if (&world == live::PlannedCase().world || !world.has_only(chosen) ||
        (world.needs == Needs::gateway_charge && !has_a_gateway))
      continue;
    if (world.needs == Needs::cancellations && service.events.contains("cancellation")) continue;
    const std::string_view missing = missing_for(world, can_leap);
    if (missing.empty() && !world.covered_by.empty()) continue;
    if (missing.empty()) worlds.playable.push_back(&world);
    if (!missing.empty()) unplayable[missing].push_back(world.name());
  }
  // Kafka keeps an order's events in their order only if they share a topic.
  for (const auto& [name, event] : service.events) {
    worlds.playable.push_back(
        &worlds.of_events.emplace_back(world_of_event(name, /*comes_first=*/false)));
    if (event.topic != service.topic)
      worlds.playable.push_back(
          &worlds.of_events.emplace_back(world_of_event(name, /*comes_first=*/true)));
  }
  for (const auto& [missing, names] : unplayable) {
    worlds.left_out.push_back(fmt::format(
        "these worlds, which were not played because they need {}, would show no violation: {}",
        missing, fmt::join(names, ", ")));
  }
  return worlds;
}

}  // namespace idemsim::studies

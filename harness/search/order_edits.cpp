#include "harness/search/order_edits.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

// Each returns whether it has changed the order.
constexpr auto edits_of_an_order = std::to_array<bool (*)(Payment&)>({
    [](Payment& order) { return std::exchange(order.declined, false); },
    [](Payment& order) { return std::exchange(order.malformed, false); },
    [](Payment& order) { return !std::exchange(order.key, {}).empty(); },
    [](Payment& order) { return std::exchange(order.amount, Cents{4999}) != Cents{4999}; },
    [](Payment& order) { return !std::exchange(order.value, {}).fields().empty(); },
});
constexpr std::array<Duration, 5> round_gaps{0s, 1s, 1min, 1h, 24h};
constexpr std::size_t edits_of_the_workload = 2;
constexpr std::size_t edits_for_each = edits_of_an_order.size() + round_gaps.size();
// More orders than this are edited only all at once.
constexpr std::size_t most_edited_singly = 8;

// Moves everything that comes at `from` or later.
void bring_forward(Scenario& scenario, Time from, Duration by) {
  for (Payment& order : scenario.workload.listed) {
    if (order.at >= from) order.at -= by;
  }
  for (Step& step : scenario.script) {
    if (!step.when && step.at >= from) step.at -= by;
  }
}

bool start_at_once(Scenario& scenario) {
  Time first = scenario.workload.first_arrival();
  for (const Step& step : scenario.script) {
    if (!step.when) first = std::min(first, step.at);
  }
  if (first <= Time(1s)) return false;
  bring_forward(scenario, first, first - Time(1s));
  return true;
}

bool number_from_one(Workload& workload) {
  std::map<std::string, std::string> new_ids;
  for (const Payment& order : workload.listed)
    new_ids.emplace(order.id, std::to_string(new_ids.size() + 1));
  if (std::ranges::all_of(new_ids, [](const auto& ids) { return ids.first == ids.second; }))
    return false;
  for (Payment& order : workload.listed) {
    order.id = new_ids.at(order.id);
    // The payment that had this order's id may have been removed.
    order.order_id =
        new_ids.emplace(order.order_id, std::to_string(new_ids.size() + 1)).first->second;
    order.event_id = default_event_id(order.id);
  }
  return true;
}

bool shorten_the_gap_before(Time at, Duration gap, Scenario& scenario) {
  std::optional<Time> previous;
  for (const Payment& order : scenario.workload.listed) {
    if (order.at < at) previous = std::max(previous, std::optional(order.at));
  }
  if (!previous || at - *previous <= gap) return false;
  bring_forward(scenario, at, at - *previous - gap);
  return true;
}

bool edit_order(std::size_t place, std::size_t edit, Scenario& scenario) {
  Payment& order = scenario.workload.listed[place];
  if (edit < edits_of_an_order.size()) return edits_of_an_order.at(edit)(order);
  return shorten_the_gap_before(order.at, round_gaps.at(edit - edits_of_an_order.size()), scenario);
}

}  // namespace

std::size_t ways_to_simplify(const Workload& workload) {
  const std::size_t orders = workload.listed.size();
  if (orders == 0) return 0;
  return edits_of_the_workload + edits_for_each * (1 + (orders <= most_edited_singly ? orders : 0));
}

std::optional<Scenario> with_simpler_orders(Scenario scenario, std::size_t edit) {
  bool has_changed = false;
  if (edit < edits_of_the_workload) {
    has_changed = edit == 0 ? start_at_once(scenario) : number_from_one(scenario.workload);
  } else {
    // The first round of edits is for all the orders, and each further round for one.
    const std::size_t round = (edit - edits_of_the_workload) / edits_for_each;
    for (std::size_t place = 0; place < scenario.workload.listed.size(); ++place) {
      if (round == 0 || round == place + 1)
        has_changed |= edit_order(place, (edit - edits_of_the_workload) % edits_for_each, scenario);
    }
  }
  return has_changed ? std::optional(std::move(scenario)) : std::nullopt;
}

}  // namespace idemsim::harness

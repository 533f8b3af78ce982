#include "live/executor/planned_case.hpp"

#include <algorithm>

#include "live/service/order_ids.hpp"

namespace idemsim::live {

bool PlannedCase::must_be_alone() const {
  if (orders() > 1 || needs_new_instances || wait > Duration() ||
      std::ranges::any_of(targets, &SeenPoint::is_a_jobs))
    return true;
  return std::ranges::any_of(script, [](const harness::Step& step) {
    const bool strikes_one_call = step.action != harness::Action::drop &&
                                  harness::is_about_the_call(step.action) &&
                                  is_handler_operation(step.when->operation);
    const bool resends_at_once = step.action == harness::Action::resend && step.wait == Duration();
    return !strikes_one_call && !resends_at_once;
  });
}

bool PlannedCase::has_an_event_after_its_order() const {
  const std::vector<Payment>& records = world->scenario.workload.listed;
  return !records.back().type.empty() && records.back().at > records.front().at;
}

harness::Scenario PlannedCase::scenario_in(harness::Scenario settings, Partition partition,
                                           std::uint32_t first_id) const {
  settings.script = script;
  add_the_world(*world, partition, first_id, settings);
  return settings;
}

bool begins_before_midnight(const harness::Scenario& scenario) {
  return scenario.workload.time_of(PaymentId{0}) >= Time(std::chrono::hours(23));
}

// Every order keeps the one amount that the service is known to accept.
void add_the_world(const harness::SearchWorld& world, Partition partition, std::uint32_t first_id,
                   harness::Scenario& scenario) {
  const std::vector<Payment>& orders = world.scenario.workload.listed;
  Duration start = std::ranges::min(orders, {}, &Payment::at).at.time_since_epoch();
  // An order just before midnight stays there, with a little more time for a real service.
  if (begins_before_midnight(world.scenario)) start = std::chrono::seconds(2);
  scenario.workload = {};
  for (const Payment& own : orders) {
    Payment& order = scenario.workload.listed.emplace_back(fresh_order(first_id++));
    const int place =
        static_cast<int>(partition) + static_cast<int>(own.partition.value_or(Partition{0}));
    order.partition = Partition{place % scenario.kafka.partitions};
    order.at = own.at - start;
    order.malformed = own.malformed;
    order.declined = own.declined;
    order.duplicated = own.duplicated;
    order.type = own.type;
    if (!own.type.empty()) order.order_id = scenario.workload.listed.front().order_id;
  }
  for (const harness::Step& own : world.scenario.script) {
    harness::Step& step = scenario.script.emplace_back(own);
    if (!step.when) step.at = std::max(step.at - start, Time());
  }
}

}  // namespace idemsim::live

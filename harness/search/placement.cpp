#include "harness/search/placement.hpp"

#include <algorithm>
#include <utility>

#include "harness/spec/limits.hpp"
#include "harness/spec/operation_errors.hpp"

namespace idemsim::harness {
namespace {

// A Kafka client retries a call that has timed out, so only a handler can tell a timeout from a
// late reply. A handler may set its own timeout for Redis, which the world does not know.
bool may_time_out(Operation operation, Duration pause, const Scenario& world) {
  if (!is_handler_operation(operation)) return false;
  const Service called = service_of(operation, world.charge);
  if (called == Service::redis) return true;
  const Timeout timeout =
      called == Service::gateway ? world.gateway.timeout : world.database.timeout;
  return timeout && *timeout < pause;
}

// GroupCoordinatorService reports its own timeout as COORDINATOR_NOT_AVAILABLE, and answers a
// SyncGroup during loading with REBALANCE_IN_PROGRESS. A JoinGroup carries no generation, and
// KIP-848 has neither generations nor that error.
bool a_broker_sends(kafka::ErrorCode error, Operation operation, kafka::GroupProtocol protocol) {
  using enum kafka::ErrorCode;
  const bool is_classic = protocol == kafka::GroupProtocol::classic;
  if (error == request_timed_out)
    return operation != Operation::join && operation != Operation::sync;
  if (error == coordinator_load_in_progress) return operation != Operation::sync || !is_classic;
  if (error == illegal_generation) return is_classic && operation != Operation::join;
  return error != rebalance_in_progress || is_classic;
}

}  // namespace

FaultPlacer::FaultPlacer(Scenario world, const Alphabet& alphabet, std::size_t spares)
    : world_(std::move(world)), alphabet_(alphabet), first_spare_(world_.consumers.size()) {
  std::vector<std::string>& names = world_.consumers;
  const std::size_t wanted = std::min(first_spare_ + spares, limits::consumers);
  // The spares are called A to Z, then A2 to Z2 and so on, leaving out the names that are taken.
  for (std::size_t tried = 0; names.size() < wanted; ++tried) {
    std::string name(1, static_cast<char>('A' + tried % 26));
    if (tried >= 26) name += std::to_string(tried / 26 + 1);
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }

  last_order_ = world_.workload.last_arrival();

  ended_by_script_.resize(names.size());
  for (const Step& step : world_.script) {
    if (step.action != Action::stop && (!kills(step.action) || step.restart_after)) continue;
    if (const auto target = step.consumer ? step.consumer : step.when->consumer) {
      ended_by_script_[index(*target)] = true;
    } else {
      ended_by_script_.assign(names.size(), true);
    }
  }
}

std::optional<ConsumerId> FaultPlacer::surviving_member() const {
  for (std::uint32_t member = 0; member < world_.members; ++member) {
    if (!ended_by_script_[member]) return ConsumerId{member};
  }
  return std::nullopt;
}

std::vector<ConsumerId> FaultPlacer::targets_of(Action action, const FaultPoint& point) const {
  const auto will_keep_consuming = [&](std::size_t number) {
    return point.consumers[number].staying && !ended_by_script_[number] &&
           world_.application_of(static_cast<ConsumerId>(number)) == 0;
  };
  std::size_t survivors = 0;
  for (std::size_t number = 0; number < point.consumers.size(); ++number)
    survivors += will_keep_consuming(number) ? 1 : 0;

  std::vector<ConsumerId> targets;
  for (std::size_t number = 0; number < point.consumers.size(); ++number) {
    const auto consumer = static_cast<ConsumerId>(number);
    const auto [alive, staying] = point.consumers[number];
    bool fits = alive;
    if (action == Action::start)
      fits = !staying && (number < world_.members || number >= first_spare_);
    // The last consumer is never stopped, since every strategy stalls without one.
    if (action == Action::stop) {
      fits = alive && staying && world_.application_of(consumer) == 0 &&
             survivors > (will_keep_consuming(number) ? 1U : 0U);
    }
    if (fits) targets.push_back(consumer);
    // The spares are all alike, so starting the first is enough.
    if (fits && action == Action::start && number >= first_spare_) break;
  }
  // A fault on the caller is the easiest to understand, so it comes first.
  std::ranges::sort(targets, {},
                    [&point](ConsumerId each) { return std::pair(each != point.caller, each); });
  return targets;
}

void FaultPlacer::place_on_the_call(const Placement& placement,
                                    std::vector<Placement>& placements) const {
  if (!info_of(alphabet_.faults[placement.fault].action()).takes(StepKey::error))
    return placements.push_back(placement);
  const Trigger& call = placement.trigger;
  const kafka::GroupProtocol protocol =
      world_.kafka_of(world_.application_of(placement.caller)).consumer.protocol;
  for (const std::uint8_t error : errors_to_search(call.operation, call.phase, world_.charge)) {
    if (is_handler_operation(call.operation) ||
        a_broker_sends(kafka::ErrorCode{error}, call.operation, protocol))
      placements.emplace_back(placement).error = error;
  }
}

void FaultPlacer::place(const FaultPoint& point, std::vector<Placement>& placements) const {
  const Service called = service_of(point.trigger.operation, world_.charge);
  Placement placement{.trigger = point.trigger,
                      .point = point.number,
                      .ordinal = point.ordinal,
                      .caller = point.caller,
                      .order = point.order,
                      .after_a_skip = point.after_a_skip,
                      .at = point.at};
  // The alphabet lists an action's faults together, so its targets are worked out once.
  std::optional<Action> targets_are_for;
  std::vector<ConsumerId> targets;
  for (const Fault& fault : alphabet_.faults) {
    const Action action = fault.action();
    if (fault.timeout_wins) {
      if (point.caller_waits && may_time_out(point.trigger.operation, fault.duration, world_))
        placements.emplace_back(placement).target = point.caller;
    } else if (targets_a_consumer(action)) {
      if (std::exchange(targets_are_for, action) != action) targets = targets_of(action, point);
      for (const ConsumerId target : targets) placements.emplace_back(placement).target = target;
    } else if (action == Action::race) {
      if (point.thread != 0 && point.trigger.phase == sim::Phase::before && point.caller_waits)
        placements.push_back(placement);
    } else if (is_about_the_call(action)) {
      if (fault.service() == called && point.caller_waits) place_on_the_call(placement, placements);
    } else if (info_of(action).is_for_later_orders) {
      if (point.trigger.operation == Operation::fetch && point.at < last_order_)
        placements.push_back(placement);
    } else if (placement.order || !info_of(action).takes(StepKey::order)) {
      placements.push_back(placement);
    }
    ++placement.fault;
  }
}

Step FaultPlacer::step_for(const Placement& placement) const {
  const Fault& fault = alphabet_.faults[placement.fault];
  Step step{.when = placement.trigger,
            .action = fault.action(),
            .wait = fault.wait,
            .duration = placement.hold.value_or(fault.duration),
            .service = fault.service().value_or(Service::kafka),
            .mode = fault.mode,
            .new_event_id = fault.new_event_id,
            .timeout_wins = fault.timeout_wins,
            .broker = fault.broker};
  const ActionInfo& action = info_of(step.action);
  if (placement.target != placement.caller) step.consumer = placement.target;
  if (kills(step.action)) step.restart_after = std::exchange(step.duration, {});
  if (action.required_keys.contains(StepKey::last)) step.last = fault.lag;
  step.error = placement.error;
  if (action.takes(StepKey::from)) step.from = {step.service};
  if (action.takes(StepKey::latency)) step.latency = sim::Latency::fixed(fault.duration);
  if (action.takes(StepKey::order) && !placement.trigger.order) step.order = placement.order;
  return step;
}

}  // namespace idemsim::harness

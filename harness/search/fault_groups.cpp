#include "harness/search/fault_groups.hpp"

#include <algorithm>

#include "harness/spec/operation_errors.hpp"
#include "strategies/catalogue/program.hpp"

namespace idemsim::harness {
namespace {

bool are_alike_but_for_length(const Fault& one, const Fault& other) {
  return one.kind == other.kind && one.mode == other.mode &&
         one.new_event_id == other.new_event_id && one.timeout_wins == other.timeout_wins;
}

// A longer fault outlasts all that a shorter one does. But the longest of all can hide a bug behind
// a limit, or behind a consumer that has taken over and finished long before.
bool has_a_typical_length(const Fault& fault, const FaultPlacer& placer) {
  const Duration length = fault.length();
  const auto has_one_between = [&](Duration above, Duration up_to) {
    return std::ranges::any_of(placer.alphabet().faults, [&](const Fault& other) {
      return are_alike_but_for_length(fault, other) && above < other.length() &&
             other.length() <= up_to;
    });
  };
  const auto is_the_longest_up_to = [&](Duration most) {
    return length <= most && !has_one_between(length, most);
  };
  const auto is_the_shortest_above = [&](Duration least) {
    return length > least && !has_one_between(least, length - Duration(1));
  };
  const Scenario& world = placer.world();
  if (length > short_fault) {
    return is_the_longest_up_to(world.gateway.key_retention - short_fault) ||
           is_the_longest_up_to(Duration::max());
  }
  if (info_of(fault.action()).timing == Timing::instant) return length == Duration::zero();
  if (kills(fault.action())) return is_the_shortest_above({});
  const bool loses_its_partitions = fault.action() == Action::pause && !fault.timeout_wins &&
                                    is_the_shortest_above(world.kafka.consumer.session_timeout);
  return loses_its_partitions || is_the_longest_up_to(short_fault);
}

}  // namespace

FaultGroups::FaultGroups(const FaultPlacer& placer) : placer_(placer) {
  for (const Fault& fault : placer.alphabet().faults) {
    // These reach a handler only as a redelivery, which a crash or a pause brings about too.
    const bool only_redelivers =
        fault.action() == Action::start ||
        (fault.service() == Service::kafka && info_of(fault.action()).timing == Timing::lasts);
    has_a_typical_form_.push_back(!only_redelivers && fault.mode == sim::Outage::refuse &&
                                  has_a_typical_length(fault, placer));
  }
}

bool FaultGroups::may_tell_the_error_apart(const Placement& placement) const {
  const Scenario& world = placer_.world();
  const Operation operation = placement.trigger.operation;
  if (!is_handler_operation(operation)) return false;
  // The gateway stores an HTTP 500 under the request's key.
  if (service_of(operation, world.charge) == Service::gateway) return true;
  const Strategy& strategy = world.strategy_of(world.application_of(placement.caller));
  return !strategy.lua || strategy.program->source.find(error_name(placer_.step_for(placement))) !=
                              std::string::npos;
}

bool FaultGroups::is_typical(const Placement& placement) const {
  const Operation operation = placement.trigger.operation;
  if (!has_a_typical_form_[placement.fault] || operation == Operation::join ||
      operation == Operation::sync ||
      placement.target.value_or(placement.caller) != placement.caller)
    return false;
  return placer_.alphabet().faults[placement.fault].action() != Action::fail ||
         placement.error == default_error(operation) || may_tell_the_error_apart(placement);
}

}  // namespace idemsim::harness

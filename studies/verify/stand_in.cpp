#include "studies/verify/stand_in.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "harness/format/scenario/lua_reader.hpp"
#include "harness/spec/operation_errors.hpp"
#include "strategies/catalogue/program.hpp"
#include "studies/verify/fixes.hpp"

namespace idemsim::studies {

namespace {

using harness::Scenario;
using harness::Step;

harness::Strategy shipped_handler_for(const Scenario& world) {
  harness::Value handler =
      harness::with_handler_read(harness::flag_value(safe_handler_for(world.charge), "verify"));
  // Whoever copies it for a gateway that keeps its keys for another time changes this age too.
  constexpr std::string_view oldest_key = R"(millis("21h"))";
  std::string& source = std::ranges::find(handler.items, "lua", &harness::Value::key)->text;
  require(world.charge != ChargeKind::gateway || source.find(oldest_key) != std::string::npos,
          "the shipped handler states the age at which it stops trusting a key");
  boost::replace_first(
      source, oldest_key,
      fmt::format(R"(millis("{}"))", format_duration(world.gateway.key_retention / 8 * 7)));
  return harness::read_lua_strategy(handler);
}

// The same consumers and settings with no script. There is one application, and every record is a
// payment of its own.
Scenario world_of_the_shipped_handler(Scenario world, bool harms_an_effect) {
  if (harms_an_effect || world.charge == ChargeKind::none) world.charge = ChargeKind::gateway;
  world.strategy = shipped_handler_for(world);
  world.script.clear();
  world.applications.clear();
  world.topics.clear();
  world.effects.clear();
  world.relay.reset();
  for (Payment& record : world.workload.listed) {
    if (record.type.empty()) continue;
    record.key = record.record_key();
    record.order_id = record.id;
    record.type.clear();
  }
  return world;
}

// Whether this event is the charge, the refund or the effect that the diagnosis is about.
bool is_the_harmed_call(const Trace::Entry& entry, const harness::Diagnosis& diagnosis,
                        std::optional<PaymentId> order) {
  const auto is_for_the_order = [order](const auto* event) {
    return event != nullptr && order.value_or(event->payment) == event->payment;
  };
  using Kind = harness::Diagnosis::Kind;
  if (diagnosis.kind == Kind::refunded_wrongly)
    return is_for_the_order(get_if<event::Refunded>(&entry.event));
  if (diagnosis.subject.empty() || diagnosis.kind == Kind::invariant_broken)
    return is_for_the_order(get_if<event::Charged>(&entry.event));
  return is_for_the_order(get_if<event::EffectHappened>(&entry.event)) &&
         entry.detail == diagnosis.subject;
}

// For each step, whether that call had already taken effect once when the step fired.
std::vector<bool> steps_after_the_harmed_call(const Scenario& scenario,
                                              const harness::Diagnosis& diagnosis,
                                              std::optional<PaymentId> order,
                                              harness::SimulatedExecutor& executor) {
  std::vector<bool> is_after(scenario.script.size(), true);
  std::vector<bool> has_happened(scenario.script.size());
  const auto note = [&](const Trace::Entry& entry) {
    for (std::size_t step = 0; step < scenario.script.size(); ++step) {
      // An invariant is about no order, so the order that the step strikes stands in.
      const std::optional<harness::Trigger>& when = scenario.script[step].when;
      if (is_the_harmed_call(entry, diagnosis, order || !when ? order : when->order))
        has_happened[step] = true;
    }
    const auto* fired = get_if<event::StepFired>(&entry.event);
    if (fired != nullptr && !has_happened[fired->step]) is_after[fired->step] = false;
  };
  const auto is_settled = [&has_happened] { return std::ranges::count(has_happened, false) == 0; };
  executor.run(scenario, {.listener = note, .interrupted = is_settled});
  return is_after;
}

// The two handlers make different calls. So a fault at one of the user's calls is tried at each
// call of the shipped handler on the same side of the charge.
class StandIn {
 public:
  StandIn(const Scenario& failing, Scenario world, std::vector<bool> is_after_the_charge,
          Violation wanted, std::optional<PaymentId> harmed, harness::SimulatedExecutor& executor)
      : failing_(failing),
        played_(std::move(world)),
        is_after_the_charge_(std::move(is_after_the_charge)),
        wanted_(wanted),
        harmed_(harmed),
        executor_(executor) {}

  // Adds the steps that `played_` still lacks, in each way that they can be placed.
  bool fails() {
    if (played_.script.size() == failing_.script.size())
      return play({}).result.find(wanted_) != nullptr;
    return std::ranges::any_of(forms_of_the_next_step(), [this](const Step& step) {
      played_.script.push_back(step);
      const bool has_failed = fails();
      played_.script.pop_back();
      return has_failed;
    });
  }

 private:
  harness::Playback play(harness::PlayOptions options) {
    options.skip_repeats_with_exact_steps = played_.script.size();
    return executor_.play(played_, options);
  }

  std::vector<Step> forms_of_the_next_step() {
    const Step& step = failing_.script[played_.script.size()];
    if (!step.when) return {step};
    // Both make the same calls of Kafka. But the call may be that of another application or
    // listener, and so fall at any moment of this one, or of a job.
    const bool is_at_the_handler = is_handler_operation(step.when->operation);
    const strategies::Program& program = *failing_.strategy.program;
    const bool works_alone =
        failing_.applications.empty() && program.listeners.empty() && program.jobs.empty();
    if (!is_at_the_handler && works_alone) return {step};
    std::vector<Step> forms;
    bool has_charged = false;
    for (const harness::FaultPoint& point : play({.record_points_from = 0}).points) {
      const harness::Trigger& call = point.trigger;
      const bool is_for_another_order =
          point.order && step.when->order.value_or(*point.order) != point.order;
      if (point.after_a_skip || is_for_another_order) continue;
      has_charged =
          has_charged || (call.operation == Operation::charge && call.phase == sim::Phase::after);
      const bool is_another_service = service_of(call.operation, played_.charge) !=
                                      service_of(step.when->operation, failing_.charge);
      const bool is_alike = !is_at_the_handler || is_handler_operation(call.operation);
      if (!is_alike || has_charged != is_after_the_charge_[played_.script.size()] ||
          (is_about_the_call(step.action) && is_another_service))
        continue;
      Step& form = forms.emplace_back(step);
      form.when = call;
      if (call.operation != step.when->operation)
        form.error = harness::default_error(call.operation);
      if (step.consumer && index(*step.consumer) >= played_.members &&
          targets_a_consumer(step.action) && step.action != harness::Action::start)
        form.consumer.reset();
    }
    // A call for another order may fall into the middle of a charge. A gateway that freezes then
    // has forgotten that charge's key when it goes on.
    if (step.action == harness::Action::outage && step.service == Service::gateway &&
        !is_after_the_charge_[played_.script.size()]) {
      Step& form = forms.emplace_back(step);
      form.when = harness::Trigger{
          .phase = sim::Phase::before, .operation = Operation::charge, .order = harmed_};
      form.wait = played_.gateway.latency.low() / 2;
    }
    // The last call before the charge is the likeliest to show the failure.
    std::ranges::reverse(forms);
    return forms;
  }

  const Scenario& failing_;
  Scenario played_;
  std::vector<bool> is_after_the_charge_;
  Violation wanted_;
  std::optional<PaymentId> harmed_;
  harness::SimulatedExecutor& executor_;
};

// What stands for this violation with a handler that only charges.
Violation counterpart_of(Violation violation) {
  if (violation == Violation::repeated_effect || violation == Violation::broken_invariant)
    return Violation::double_charge;
  return violation == Violation::missing_effect ? Violation::lost_order : violation;
}

}  // namespace

bool defeats_the_shipped_handler(const Scenario& scenario, Violation violation,
                                 const harness::Diagnosis& diagnosis,
                                 std::optional<PaymentId> order,
                                 harness::SimulatedExecutor& executor) {
  if (violation == Violation::lua_error) return false;
  const bool harms_an_effect =
      violation == Violation::repeated_effect || violation == Violation::missing_effect;
  return StandIn(scenario, world_of_the_shipped_handler(scenario, harms_an_effect),
                 steps_after_the_harmed_call(scenario, diagnosis, order, executor),
                 counterpart_of(violation), order, executor)
      .fails();
}

}  // namespace idemsim::studies

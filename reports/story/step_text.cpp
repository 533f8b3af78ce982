#include "reports/story/step_text.hpp"

#include <limits>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/spec/names.hpp"
#include "harness/spec/operation_errors.hpp"

namespace idemsim::reports {
namespace {

using harness::Action;
using harness::name_of;
using harness::spellings;

std::string message(const harness::Step& step, const std::string& caller) {
  return fmt::format("{}'s {} {}", caller, name_of(step.when->operation),
                     step.when->phase == sim::Phase::before ? "request" : "reply");
}

}  // namespace

std::string narrate_step(const harness::Scenario& scenario, const harness::Step& step,
                         const std::string& target) {
  const std::string lasting = "for " + format_duration(step.duration);
  const std::string_view service = name_of(step.service);
  const std::string moment =
      step.when && step.wait == Duration::zero()
          ? fmt::format(" {} {}", name_of(step.when->phase), name_of(step.when->operation))
          : "";
  switch (step.action) {
    case Action::drop:
      return fmt::format("drops {}; the connection goes silent", message(step, target));
    case Action::fail:
      return fmt::format("turns {} into an error: {}", message(step, target),
                         harness::error_name(step));
    case Action::delay:
      return fmt::format("holds {} {}", message(step, target), lasting);
    case Action::reset:
      return fmt::format("resets the connection at {}", message(step, target));
    case Action::vanish:
      return fmt::format("makes {}'s host vanish{}, closing no socket", target, moment);
    case Action::restart:
      return fmt::format("takes redis down ({}) {}", name_of(step.halt), lasting);
    case Action::failover:
      return fmt::format("fails {} over, in {}, to a replica that is {} behind", service,
                         format_duration(step.duration), format_duration(*step.last));
    case Action::crash_broker:
      return fmt::format("crashes broker {} {}", step.broker, lasting);
    case Action::deploy:
      return fmt::format("begins a rolling deploy, one consumer every {}",
                         format_duration(step.every));
    case Action::expire_offsets:
      return "stops the group to let its offsets expire";
    case Action::crash:
      return fmt::format("crashes {}{}", target, moment);
    case Action::pause:
      return fmt::format("freezes {} {}{}", target, lasting, moment.empty() ? "" : "," + moment);
    case Action::start:
      return fmt::format("starts {}{}", target, moment);
    case Action::stop:
      return fmt::format("tells {} to shut down{}", target, moment);
    case Action::isolate:
      return fmt::format("cuts {} off from {} {}", target,
                         fmt::join(harness::names_of(step.from), ", "), lasting);
    case Action::outage:
      return fmt::format("makes {} {} {}", service,
                         spellings("refuse connections", "hang", "read-only").at(index(step.mode)),
                         lasting);
    case Action::slow:
      return fmt::format("slows {} to about {} {}", service,
                         format_duration(step.latency->typical()), lasting);
    case Action::lose_data:
      return fmt::format("makes {} forget {}", service,
                         step.last ? "the last " + format_duration(*step.last) : "everything");
    case Action::rewind:
      return "stops the group to reset its offsets";
    case Action::resend:
      return fmt::format("sends {} again{}",
                         step.order ? "order " + scenario.workload[*step.order].id : "the order",
                         step.new_event_id ? ", with a new event id" : "");
    default:
      return "replays the dead letters";
  }
}

std::string summarise_step(const harness::Scenario& scenario, const harness::Step& step) {
  const auto name = [&scenario](harness::ConsumerId id) { return scenario.consumers[index(id)]; };
  std::string text(name_of(step.action));
  if (step.consumer) text += " " + name(*step.consumer);
  if (step.order) text += " order " + scenario.workload[*step.order].id;
  if (step.new_event_id) text += " with a new event id";
  if (step.action == Action::isolate)
    text += fmt::format(" from {}", fmt::join(harness::names_of(step.from), ", "));
  if (step.action == Action::crash_broker) text += fmt::format(" {}", step.broker);
  if (step.action == Action::slow || step.action == Action::restart ||
      step.action == Action::failover)
    text += fmt::format(" {}", name_of(step.service));
  if (step.action == Action::lose_data) text += fmt::format(" in {}", name_of(step.service));
  if (step.action == Action::outage)
    text += fmt::format(" of {} ({})", name_of(step.service), name_of(step.mode));
  if (step.duration > Duration::zero()) text += " for " + format_duration(step.duration);
  if (step.last) text += " losing the last " + format_duration(*step.last);
  if (step.restart_after != harness::Step().restart_after) {
    text += step.restart_after ? " for " + format_duration(*step.restart_after) : " for good";
  }
  if (step.to != Offset{0}) {
    text += static_cast<std::int64_t>(step.to) == std::numeric_limits<std::int64_t>::max()
                ? " to the end"
                : fmt::format(" to offset {}", static_cast<std::int64_t>(step.to));
  }
  if (step.action == Action::fail && step.error != harness::default_error(step.when->operation)) {
    text += fmt::format(" with {}", harness::error_name(step));
  }
  if (step.wait > Duration::zero()) text += ", with a wait of " + format_duration(step.wait) + ",";
  if (!step.when) return text + " at " + format_duration(step.at.time_since_epoch());

  const harness::Trigger& when = *step.when;
  text += fmt::format(" {} {}", name_of(when.phase), name_of(when.operation));
  if (when.nth > 1) text += fmt::format(" number {}", when.nth);
  if (when.order && scenario.workload.size() > 1)
    text += " of order " + scenario.workload[*when.order].id;
  if (when.consumer) text += " by " + name(*when.consumer);
  if (when.times != 1U) text += when.times ? fmt::format(", {} times", *when.times) : ", always";
  return text;
}

std::string describe_step(const harness::Scenario& scenario, std::uint32_t place) {
  const harness::Step& step = scenario.script[place];
  return fmt::format("script[{}] (line {}): {}", place, step.line, summarise_step(scenario, step));
}

}  // namespace idemsim::reports

#include "studies/service/service_wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "reports/story/step_text.hpp"

namespace idemsim::studies {

namespace {

std::string steps_text(const harness::Scenario& scenario, const live::PlannedCase& planned) {
  std::vector<std::string> faults;
  for (std::size_t place = 0; place < planned.script.size(); ++place) {
    // The orders' ids and the short wait before a restart would only be in the way.
    harness::Step step = planned.script[place];
    step.when->order.reset();
    step.restart_after = harness::Step().restart_after;
    const std::string& call = planned.targets[place].call;
    faults.push_back(reports::summarise_step(scenario, step) +
                     (call.empty() ? "" : " (" + excerpt_of(call, 70) + ")"));
  }
  return faults.empty() ? "no added fault" : fmt::to_string(fmt::join(faults, ", and then "));
}

}  // namespace

std::string faults_text(const harness::Scenario& scenario, const live::PlannedCase& planned) {
  return steps_text(scenario, planned) +
         (planned.is_in_the_main_world() ? "" : ", in the world " + planned.world->name());
}

std::string finding_text(const harness::Scenario& scenario, const live::PlannedCase& planned,
                         const live::Harm& harm) {
  const harness::SearchWorld& world = *planned.world;
  std::string text = world.scenario.script.empty() && planned.script.empty()
                         ? "With no fault, an order "
                         : "An order ";
  text += harm_text(harm);
  if (!planned.script.empty())
    text += fmt::format(" after {}: {}", planned.script.size() == 1 ? "this fault" : "these faults",
                        steps_text(scenario, planned));
  if (planned.is_in_the_main_world()) return text + ".";
  std::string summary = world.summary();
  summary.front() = static_cast<char>(summary.front() - 'A' + 'a');
  return fmt::format("{}. The world is {}: {}", text, world.name(), summary);
}

std::string harm_text(const live::Harm& harm) {
  switch (harm.violation) {
    case Violation::double_charge:
      return "is charged more than once";
    case Violation::lost_order:
      return "is lost without being charged";
    case Violation::stall:
      return harm.effect.empty() ? "is stuck, and holds up its partition"
                                 : "leaves a listener stuck in " + harm.effect;
    case Violation::rejected_order:
      return "is parked or dead-lettered before any fault";
    case Violation::repeated_effect:
      return fmt::format("has the effect \"{}\" more than once", harm.effect);
    case Violation::missing_effect:
      return fmt::format("never has the effect \"{}\"", harm.effect);
    case Violation::broken_invariant:
      return fmt::format("breaks the invariant \"{}\"", harm.effect);
    case Violation::lua_error:
      return "leads to a Lua error";
  }
  unknown_enumerator();
}

std::vector<std::string> assumptions_of(const harness::Scenario& world,
                                        const live::Baseline& baseline,
                                        const FaultLengths& lengths) {
  const Duration longest = *lengths.resends.rbegin();
  const std::int64_t steps = live::Pace::fine().steps_for_retries;
  const Duration outage = *lengths.outages.rbegin();
  const Duration step = live::step_for_retries(steps, outage, baseline.longest_step);
  std::vector<std::string> all{
      "every order has the same amount",
      fmt::format("an order that has its effects and is committed is done after {} with no call; "
                  "its effects are counted again when the search ends",
                  format_duration(std::chrono::ceil<std::chrono::milliseconds>(baseline.quiet))),
      fmt::format("no event is resent more than {} later", format_duration(longest)),
      fmt::format("no outage lasts over {}, and no pause over {}",
                  format_duration(*lengths.outages.rbegin()),
                  format_duration(*lengths.pauses.rbegin())),
      fmt::format(
          "a service that gives up after a number of attempts does so within {}, if each wait "
          "between them is rounded up to {}{}",
          format_duration(std::min(outage, steps * step)), format_duration(step),
          steps * step + std::chrono::hours(1) < outage ? ", or waits an hour or more between them"
                                                        : ""),
      "one crash stands for all that leave the servers the same, as inside an SQL transaction",
      "of outages that look the same to the service, only one needs the middle lengths",
      "the service's threads and timers fall as they did in this search"};
  if (world.database.timeout)
    all.emplace_back("the database's timeout that this search was given is set in production too");
  for (const auto& [key, time_to_live] : baseline.times_to_live) {
    if (time_to_live < longest) continue;
    all.push_back(fmt::format("no order comes again after the Redis key {} has expired, in {}", key,
                              format_duration(time_to_live)));
  }
  return all;
}

}  // namespace idemsim::studies

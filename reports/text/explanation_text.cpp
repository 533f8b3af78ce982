#include "reports/text/explanation_text.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/command_line.hpp"
#include "reports/story/narrator.hpp"
#include "reports/text/run_text.hpp"

namespace idemsim::reports {
namespace {

using studies::Explanation;
using studies::Remedy;

std::string steps_text(const Explanation& explanation) {
  std::string text = "\nWAS EACH FAULT NEEDED? The scenario was rerun without each step in turn.\n";
  if (explanation.without_step.empty())
    return "\nNo fault was needed: the scenario has no script.\n";
  for (std::uint32_t step = 0; step < explanation.without_step.size(); ++step) {
    const auto& remaining = explanation.without_step[step];
    std::string words = describe_step(explanation.scenario, step);
    const bool needed = remaining != explanation.violations;
    if (needed && !remaining.empty()) {
      words += fmt::format(" (without this step, what remains is {})",
                           fmt::join(harness::names_of(remaining), " and "));
    }
    text += hanging(needed ? "  needed      " : "  not needed  ", words);
  }
  if (std::ranges::count(explanation.without_step, explanation.violations) ==
      std::ssize(explanation.without_step)) {
    text += explanation.needs_a_fault
                ? "  Removing any one step does not help, but removing all of them does.\n"
                : "  The order goes wrong even with no fault at all.\n";
  }
  return text;
}

std::string search_findings(const harness::SearchResult& search, const harness::SearchPlan& plan) {
  std::string text;
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    const auto& failing = search.coverage.simplest_failure.at(place);
    if (!failing) continue;
    text += hanging(
        "      ",
        fmt::format("{} is still possible: {}", harness::names<Violation>.at(place),
                    failing->script.empty() ? "with no fault"
                                            : summarise_step(*failing, failing->script.back())));
  }
  if (!text.empty()) return text;
  return hanging("      ",
                 fmt::format("no violation was found in {}{}", counted(search.coverage.runs, "run"),
                             harness::verdict_of(search, plan) == Verdict::safe
                                 ? ""
                                 : ", but the search was incomplete"));
}

std::string_view effect_heading(Remedy::Effect effect) {
  switch (effect) {
    case Remedy::Effect::fixes:
      return "These changes fix the run";
    case Remedy::Effect::sidesteps:
      return "The fault never happened with these changes, so they were not tested";
    case Remedy::Effect::unfinished:
      return "With these changes, the run reached max_events before it was over";
    case Remedy::Effect::no_help:
      return "These changes do not help";
  }
  unknown_enumerator();
}

std::string remedies_text(const Explanation& explanation, const std::string& source) {
  const auto longest = explanation.plan.longest;
  std::string text =
      "\n" +
      hanging("", fmt::format(
                      "WHAT FIXES IT? Each change was tried alone, and some with unlimited "
                      "attempts too. Each one that fixes this run was "
                      "then searched with every single fault{}, and the result is shown under it.",
                      longest ? " of up to " + format_duration(*longest) : ""));
  const Remedy* best = nullptr;
  std::map<Remedy::Effect, std::vector<std::string_view>> by_effect;
  for (const Remedy& remedy : explanation.remedies) {
    std::string_view change = remedy.change;
    if (change.starts_with("strategy=")) change.remove_prefix(std::string_view("strategy=").size());
    if (remedy.effect != Remedy::Effect::fixes) by_effect[remedy.effect].push_back(change);
    if (!remedy.search) continue;

    std::string note;
    if (remedy.result.count(harness::Fate::parked) > 0)
      note = " (parks an order instead of charging it)";
    if (remedy.result.count(harness::Fate::dead_lettered) > 0)
      note = " (sends an order to the dead-letter topic)";
    text += hanging("  ", remedy.change + note) + search_findings(*remedy.search, explanation.plan);
    if (best == nullptr) best = &remedy;
  }
  if (best == nullptr) text += "  None of the changes that were tried fixes this run on its own.\n";

  text += "\n";
  for (const auto& [effect, changes] : by_effect) {
    text += fmt::format("{}:\n", effect_heading(effect)) +
            hanging("  ", fmt::to_string(fmt::join(changes, ", ")));
  }
  if (best != nullptr)
    text +=
        "To run the scenario with the first fix:\n  " + run_command(source, best->overrides) + "\n";
  return text;
}

}  // namespace

std::string explanation_text(const Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries, const std::string& timeline) {
  const harness::Scenario& scenario = explanation.scenario;
  const std::string id = scenario.workload[explanation.result.focus.value_or(PaymentId{0})].id;
  std::string text = run_heading(scenario, explanation.result);
  if (!explanation.cause.empty()) text += hanging("Cause       ", explanation.cause);
  if (const auto fix = studies::best_fix_of(explanation, source))
    text += hanging("Fix         ", fix->description);
  text += "\n" + hanging("", fmt::format("WHAT HAPPENED TO ORDER {}", id)) + timeline + "\n";
  if (explanation.violations.empty() && explanation.result.ending == harness::Ending::budget) {
    return text +
           "The run reached max_events before it was over. Raise that setting and try again.\n";
  }
  if (explanation.violations.empty()) {
    return text + hanging("", fmt::format(
                                  "Nothing went wrong with order {} in this run. `idemsim explore` "
                                  "looks for faults that would harm it.",
                                  id));
  }
  for (const Violation violation : explanation.result.focus_violations) {
    text += hanging("", deliveries.account_of(violation));
  }
  const harness::Finding* stall = explanation.result.find(Violation::stall);
  if (explanation.result.focus_violations.empty() && stall != nullptr && stall->orders == 0) {
    text += "No order was left stuck, but the consumer group never became stable.\n";
  }
  return text + steps_text(explanation) + remedies_text(explanation, source);
}

}  // namespace idemsim::reports

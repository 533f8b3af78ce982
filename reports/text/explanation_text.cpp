#include "reports/text/explanation_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"
#include "reports/text/command_line.hpp"
#include "reports/text/run_text.hpp"

namespace idemsim::reports {
namespace {

using harness::Explanation;
using harness::Remedy;

std::string steps_text(const Explanation& explanation) {
  std::string text = "\nWAS EACH FAULT NEEDED? The scenario was played again without each step.\n";
  if (explanation.without_step.empty())
    return "\nNo fault was needed: the scenario has no script.\n";
  for (std::uint32_t step = 0; step < explanation.without_step.size(); ++step) {
    const auto& remaining = explanation.without_step[step];
    std::string words = describe_step(explanation.scenario, step);
    const bool needed = remaining != explanation.violations;
    if (needed && !remaining.empty()) {
      words +=
          fmt::format(" (without it, only {})", fmt::join(harness::names_of(remaining), " and "));
    }
    text += hanging(needed ? "  needed      " : "  not needed  ", words);
  }
  if (std::ranges::count(explanation.without_step, explanation.violations) ==
      std::ssize(explanation.without_step)) {
    text += explanation.needs_a_fault ? "  Any one of them can be spared, but not all.\n"
                                      : "  It goes wrong with no fault at all.\n";
  }
  return text;
}

std::string search_findings(const harness::SearchResult& search, const harness::SearchPlan& plan) {
  std::string text;
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    const auto& failing = search.coverage.plainest.at(place);
    if (!failing) continue;
    text += hanging("      ", fmt::format("still {}: {}", harness::names<Violation>.at(place),
                                          failing->script.empty()
                                              ? "with no fault"
                                              : summarise_step(*failing, failing->script.back())));
  }
  if (!text.empty()) return text;
  return hanging("      ",
                 fmt::format("nothing found in {}{}", counted(search.coverage.runs, "run"),
                             harness::verdict_of(search, plan) == Verdict::safe
                                 ? ""
                                 : ", but not all came to an end"));
}

std::string remedies_text(const Explanation& explanation, const std::string& source) {
  const auto longest = explanation.plan.longest;
  std::string text =
      "\n" +
      hanging("", fmt::format(
                      "WHAT FIXES IT? Each change was tried alone. Under each is what any single "
                      "fault{} can still do to this order.",
                      longest ? " of up to " + format_duration(*longest) : ""));
  const Remedy* best = nullptr;
  std::array<std::vector<std::string_view>, 4> by_effect;
  for (const Remedy& remedy : explanation.remedies) {
    std::string_view change = remedy.change;
    if (change.starts_with("strategy=")) change.remove_prefix(std::string_view("strategy=").size());
    by_effect.at(index(remedy.effect)).push_back(change);
    if (!remedy.search) continue;

    std::string aside;
    if (remedy.result.count(harness::Fate::parked) > 0) aside = " (by parking)";
    if (remedy.result.count(harness::Fate::dead_lettered) > 0) aside = " (with a dead letter)";
    text +=
        hanging("  ", remedy.change + aside) + search_findings(*remedy.search, explanation.plan);
    if (best == nullptr) best = &remedy;
  }
  if (best == nullptr) text += "  No single change that was tried fixes it.\n";

  text += "\n";
  constexpr auto headings = harness::spellings("", "Not struck  ", "Unfinished  ", "No help     ");
  constexpr auto notes =
      harness::spellings("", " (a step of the script never fired)", " (the events ran out)", "");
  for (std::size_t effect = 1; effect < by_effect.size(); ++effect) {
    if (by_effect.at(effect).empty()) continue;
    text += hanging(headings.at(effect),
                    fmt::format("{}{}", fmt::join(by_effect.at(effect), ", "), notes.at(effect)));
  }
  if (best != nullptr)
    text += "To see a fix at work:\n  " + run_command(source, best->overrides) + "\n";
  return text;
}

}  // namespace

std::string explanation_text(const Explanation& explanation, const std::string& source,
                             const Deliveries& deliveries, const std::string& timeline) {
  const harness::Scenario& scenario = explanation.scenario;
  const std::string id = scenario.workload[explanation.result.focus.value_or(PaymentId{0})].id;
  std::string text = run_heading(scenario, explanation.result) + "\n" +
                     hanging("", fmt::format("WHAT HAPPENED TO ORDER {}", id)) + timeline + "\n";
  if (explanation.violations.empty() && explanation.result.ending == harness::Ending::budget) {
    return text + "The run was cut short, so there is nothing to explain yet.\n";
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
  if (explanation.result.focus_violations.empty()) {
    text += "No order was left stuck, but the group never settled.\n";
  }
  return text + steps_text(explanation) + remedies_text(explanation, source);
}

}  // namespace idemsim::reports

#include "reports/text/run_text.hpp"

#include <fmt/format.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {
namespace {

using harness::Ending;
using harness::Fate;
using harness::RunResult;
using harness::Scenario;
using harness::Violation;

std::string stall_clause(const Scenario& scenario, const RunResult& result,
                         const harness::Finding& finding) {
  std::string stalled =
      result.ending == Ending::livelock
          ? "the group repeated itself until its events ran out"
          : fmt::format("the group stalled for {}", format_duration(scenario.deadline));
  if (!finding.first) return stalled;
  const std::string id = scenario.workload[*finding.first].id;
  if (finding.orders == 1) return fmt::format("{}, with order {} stuck", stalled, id);
  return fmt::format("{}, with order {} and {} stuck", stalled, id,
                     counted(finding.orders - 1, "other"));
}

std::string clause_for(const Scenario& scenario, const RunResult& result,
                       const harness::Finding& finding) {
  if (finding.violation == Violation::stall) return stall_clause(scenario, result, finding);
  const std::string id = scenario.workload[*finding.first].id;
  const std::string subject =
      finding.orders == 1
          ? fmt::format("order {} was", id)
          : fmt::format("order {} and {} were", id, counted(finding.orders - 1, "other"));
  if (finding.violation == Violation::lost_order) return subject + " lost without being charged";
  if (finding.violation == Violation::rejected_order) {
    return subject + " parked or dead-lettered although nothing had gone wrong";
  }
  if (finding.orders > 1) return subject + " charged more than once";
  return subject + (finding.first_charges == 2
                        ? " charged twice"
                        : " charged " + counted(finding.first_charges, "time"));
}

std::string safe_sentence(const RunResult& result) {
  std::string text = "SAFE: no order was charged twice or lost";
  if (const std::uint32_t repeated = result.count(Fate::double_charged)) {
    text = fmt::format("SAFE within the tolerance: {} of {} charged more than once, and none lost",
                       fmt::group_digits(repeated), counted(result.orders, "order"));
  }
  std::vector<std::string> aside;
  const auto mention = [&aside](std::uint32_t count, std::string_view what) {
    if (count > 0) aside.push_back(fmt::format("{} {}", fmt::group_digits(count), what));
  };
  mention(result.count(Fate::parked), "parked");
  mention(result.count(Fate::dead_lettered), "dead-lettered");
  mention(result.unsent, "never reached the topic");
  if (!aside.empty()) text += fmt::format(" ({})", fmt::join(aside, ", "));
  if (result.redeliveries == 0) return text + ", but no redelivery exercised the guard.";
  return fmt::format("{}, despite {}.", text,
                     counted(result.redeliveries, "redelivery", "redeliveries"));
}

}  // namespace

std::string verdict_sentence(const Scenario& scenario, const RunResult& result) {
  if (result.verdict == harness::Verdict::safe) return safe_sentence(result);
  if (result.verdict == harness::Verdict::inconclusive) {
    if (result.ending == Ending::interrupted)
      return "INCONCLUSIVE: the run was interrupted, or reached its time limit, before it was "
             "over.";
    if (result.ending == Ending::budget) {
      return "INCONCLUSIVE: the run used up its events before it was over; raise max_events.";
    }
    return fmt::format("INCONCLUSIVE: nothing went wrong, but {} never fired.",
                       counted(result.unfired.size(), "script step"));
  }
  std::vector<std::string> clauses;
  clauses.reserve(result.findings.size());
  for (const auto& finding : result.findings)
    clauses.push_back(clause_for(scenario, result, finding));
  return fmt::format("VIOLATED: {}.", fmt::join(clauses, ", and "));
}

std::string what_was_run(const Scenario& scenario) {
  const std::string text =
      hanging("Scenario    ",
              scenario.name + (scenario.description.empty() ? "" : ": ") + scenario.description);
  return text + hanging("Strategy    ",
                        fmt::format("{}, with a {} charge (seed {})", scenario.strategy.name,
                                    harness::name_of(scenario.charge), scenario.seed));
}

std::string run_heading(const Scenario& scenario, const RunResult& result) {
  std::string text =
      hanging("", verdict_sentence(scenario, result)) + "\n" + what_was_run(scenario);
  if (!result.findings.empty()) {
    text += hanging("Violations  ",
                    fmt::format("{}", fmt::join(harness::names_of(result.violations()), ", ")));
  }
  return text;
}

std::string run_totals(const Scenario& scenario, const RunResult& result) {
  constexpr auto headings =
      harness::spellings("charged more than once", "charged once", "parked", "dead-lettered",
                         "stuck", "lost", "malformed or declined");
  std::vector<std::string> fates;
  for (std::size_t fate = 0; fate < headings.size(); ++fate) {
    if (result.fates.at(fate) == 0) continue;
    fates.push_back(
        fmt::format("{} {}", fmt::group_digits(result.fates.at(fate)), headings.at(fate)));
  }
  if (result.unsent > 0)
    fates.push_back(fmt::format("{} not in the topic", fmt::group_digits(result.unsent)));

  std::string text = hanging("Orders      ", fmt::format("{}", fmt::join(fates, ", ")));
  text += hanging("Totals      ",
                  fmt::format("{}, {}, {}, lag {} after {}", counted(result.charges, "charge"),
                              counted(result.redeliveries, "redelivery", "redeliveries"),
                              counted(result.rebalances, "rebalance"),
                              fmt::group_digits(result.lag), clock_time(result.simulated)));
  for (const std::uint32_t step : result.unfired) {
    text += hanging("Never fired ", describe_step(scenario, step));
  }
  if (!result.applicable) {
    text += hanging("            ",
                    fmt::format("{} made no such call in this run.", scenario.strategy.name));
  }
  for (const std::uint32_t step : result.without_effect) {
    text += hanging("No effect   ", describe_step(scenario, step));
  }
  return text;
}

}  // namespace idemsim::reports

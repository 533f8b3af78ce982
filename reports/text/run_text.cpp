#include "reports/text/run_text.hpp"

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/narrator.hpp"

namespace idemsim::reports {
namespace {

using harness::Fate;
using harness::RunResult;
using harness::Scenario;

std::string_view fate_text(Fate fate) {
  switch (fate) {
    case Fate::double_charged:
      return "charged more than once";
    case Fate::charged_once:
      return "charged once";
    case Fate::parked:
      return "parked";
    case Fate::dead_lettered:
      return "dead-lettered";
    case Fate::stuck:
      return "stuck";
    case Fate::lost:
      return "lost";
    case Fate::invalid:
      return "malformed or declined";
    case Fate::no_charge_due:
      return "with no charge due";
  }
  unknown_enumerator();
}

}  // namespace

std::string what_was_run(const Scenario& scenario) {
  std::string text =
      hanging("Scenario    ",
              scenario.name + (scenario.description.empty() ? "" : ": ") + scenario.description);
  const std::string charge = scenario.charge == ChargeKind::none
                                 ? "no"
                                 : fmt::format("a {}", harness::name_of(scenario.charge));
  text += hanging("Strategy    ", fmt::format("{}, with {} charge (seed {})",
                                              scenario.strategy.name, charge, scenario.seed));
  for (const harness::Application& application : scenario.applications) {
    text += hanging("Then        ",
                    fmt::format("{} reads the {} with {}", application.name,
                                application.table.empty() ? "topic " + application.kafka.topic
                                                          : "table " + application.table,
                                application.strategy.name));
  }
  return text;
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
  std::vector<std::string> fates;
  for (std::size_t fate = 0; fate < harness::fate_count; ++fate) {
    if (result.fates.at(fate) == 0) continue;
    fates.push_back(fmt::format("{} {}", fmt::group_digits(result.fates.at(fate)),
                                fate_text(static_cast<Fate>(fate))));
  }
  if (result.unsent > 0)
    fates.push_back(fmt::format("{} never reached the topic", fmt::group_digits(result.unsent)));

  std::string text = hanging("Orders      ", fmt::format("{}", fmt::join(fates, ", ")));
  text +=
      hanging("Totals      ",
              fmt::format("{}, {}, {}; ended at {} with lag {}", counted(result.charges, "charge"),
                          counted(result.redeliveries, "redelivery", "redeliveries"),
                          counted(result.rebalances, "rebalance"), clock_time(result.simulated),
                          fmt::group_digits(result.lag)));
  for (const std::uint32_t step : result.unfired) {
    text += hanging("Never fired ", describe_step(scenario, step));
  }
  if (!result.applicable) {
    text += hanging("            ",
                    fmt::format("The strategy {} never made the call that the step waits for.",
                                scenario.strategy.name));
  }
  for (const std::uint32_t step : result.without_effect) {
    text += hanging("No effect   ", describe_step(scenario, step));
  }
  return text;
}

}  // namespace idemsim::reports

#include "reports/text/comparison_text.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/text/diagram_text.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

using studies::Comparison;

constexpr std::size_t cell_width = 4;
constexpr std::size_t block_columns = 10;

std::string matrix_row(std::string_view label, std::size_t label_width,
                       const std::vector<std::string>& cells) {
  std::string text = padded(label, label_width);
  // A name that does not fit gets a line of its own, and is never cut.
  if (width_of(text) > label_width) text += "\n" + std::string(label_width, ' ');
  for (const std::string& cell : cells) text += fmt::format(" {:^3}", cell);
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

// Each strategy's name, with a line that leads to its column.
std::string column_heads(const std::vector<std::string>& names, std::size_t label_width) {
  std::string text;
  for (std::size_t column = names.size(); column-- > 0;) {
    const std::size_t corner = label_width + cell_width * column + 2;
    text += fmt::format("{:-<{}}+", "  " + printable(names[column]) + " ", corner);
    for (std::size_t later = column + 1; later < names.size(); ++later) text += "   |";
    text += "\n";
  }
  return text + matrix_row("", label_width, std::vector<std::string>(names.size(), "|"));
}

// The part of the matrix for the strategies from `first` up to, but not including, `last`.
std::string block(const Comparison& comparison, std::size_t charge, std::size_t first,
                  std::size_t last, std::size_t label_width) {
  const auto columns = [&](auto cell_of) {
    std::vector<std::string> cells;
    for (std::size_t strategy = first; strategy < last; ++strategy)
      cells.push_back(cell_of(strategy));
    return cells;
  };
  std::string text = column_heads(
      columns([&](std::size_t at) { return comparison.strategies[at].name; }), label_width);
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    const auto mark = [&](std::size_t strategy) {
      return mark_of(comparison.cell(charge, scenario, strategy).outcome);
    };
    text += matrix_row(comparison.scenarios[scenario].name, label_width, columns(mark));
  }
  const auto total = [&](std::size_t strategy) {
    return std::to_string(comparison.safe_count(charge, strategy));
  };
  return text + matrix_row("safe in", label_width, columns(total)) + "\n";
}

std::string section(const Comparison& comparison, std::size_t charge, std::size_t label_width) {
  const auto [kind, meaning] = charge_heading(comparison.charges[charge]);
  std::string text = fmt::format("{} ({})\n", boost::to_upper_copy(std::string(kind)), meaning) +
                     hanging("", "Best: " + best_sentence(comparison, charge) + ".") + "\n";
  const std::size_t strategies = comparison.strategies.size();
  for (std::size_t first = 0; first < strategies; first += block_columns)
    text +=
        block(comparison, charge, first, std::min(first + block_columns, strategies), label_width);
  return text;
}

std::size_t label_width_of(const Comparison& comparison) {
  std::size_t width = 0;
  for (const auto& scenario : comparison.scenarios)
    width = std::max(width, width_of(printable(scenario.name)));
  for (const auto& strategy : comparison.strategies)
    width = std::max(width, strategy.name.size() + 2);
  const std::size_t room =
      page_width - cell_width * std::min(block_columns, comparison.strategies.size());
  return std::clamp<std::size_t>(width, 8, room);
}

std::string legend_of(const Comparison& comparison) {
  bool several = false;
  bool inconclusive = false;
  for (const studies::TrialResult& cell : comparison.cells) {
    several = several || cell.outcome.violations.size() > 1;
    inconclusive = inconclusive || cell.outcome.verdict == Verdict::inconclusive;
  }
  std::string text =
      "ok   safe, although a record was delivered twice\n"
      "-    safe, but no record was delivered twice, so deduplication was not tested\n"
      "prk  safe, but a valid order was parked or dead-lettered for a person to settle\n"
      "DBL  an order was charged twice\n"
      "LST  an order was lost: it was never charged\n"
      "STL  the consumer group stopped making progress\n"
      "REJ  a valid order was parked or dead-lettered with no fault\n";
  if (several) text += "D+L  several of these, by their first letters\n";
  if (inconclusive) {
    text +=
        "?    inconclusive\n"
        "n/a  the scenario's fault waits for a call that this strategy never makes\n";
  }
  return text;
}

std::string first_failure(const Comparison& comparison) {
  const std::optional<std::size_t> place = comparison.first_violated_cell();
  if (!place) return "";
  const studies::TrialResult& cell = comparison.cells[*place];
  std::string about = cell.label.scenario;
  for (const studies::ComparedScenario& scenario : comparison.scenarios) {
    if (scenario.name == cell.label.scenario && !scenario.description.empty())
      about = scenario.name + ": " + scenario.description;
  }
  return "\nTHE FIRST FAILURE\n" + hanging("", cell.summary) + "\n" +
         hanging("Scenario    ", about) +
         hanging("Strategy    ", fmt::format("{}, with a {} charge (seed {})", cell.label.strategy,
                                             harness::name_of(cell.label.charge), cell.seed)) +
         (cell.diagram ? "\n" + diagram_text(*cell.diagram) : "") +
         "\nTo run it again (change the scenario and the strategy for any other cell):\n  " +
         cell.command + "\n";
}

}  // namespace

ChargeHeading charge_heading(ChargeKind charge) {
  if (charge == ChargeKind::gateway)
    return {"Gateway charge", "an external call, which a rollback cannot undo"};
  return {"Database charge", "a row in the consumer's own database"};
}

std::string best_sentence(const Comparison& comparison, std::size_t charge) {
  const std::vector<std::size_t> best = comparison.best_strategies(charge);
  if (best.empty()) return "no strategy was safe in any scenario";
  std::vector<std::string_view> names;
  names.reserve(best.size());
  for (const std::size_t place : best) names.emplace_back(comparison.strategies[place].name);
  const bool several = names.size() > 1;
  return fmt::format("{} safe in {} of {}",
                     several && names.size() == comparison.strategies.size()
                         ? "every strategy was"
                         : fmt::format("{} {}", fmt::join(names, ", "), several ? "were" : "was"),
                     comparison.safe_count(charge, best.front()),
                     counted(comparison.scenarios.size(), "scenario"));
}

std::string caveat_of(const Comparison& comparison) {
  return fmt::format("Each cell is {}. Only that scenario's faults were tried.",
                     comparison.seeds == 1
                         ? "one run of one scenario"
                         : fmt::format("the worst of {} runs of one scenario, with different seeds",
                                       comparison.seeds));
}

std::string comparison_text(const Comparison& comparison) {
  std::string text;
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge)
    text += section(comparison, charge, label_width_of(comparison));
  return text + legend_of(comparison) + "\n" + hanging("", caveat_of(comparison)) +
         first_failure(comparison);
}

}  // namespace idemsim::reports

#include <boost/algorithm/string/join.hpp>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "reports/data/tables.hpp"
#include "reports/text/outcome_text.hpp"
#include "reports/text/sweep_text.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t most_bytes = 60'000;
constexpr std::size_t failures_shown = 10;

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]()#!|~$@").find(letter) != std::string_view::npos) safe += '\\';
    if (std::string_view("<>&").find(letter) == std::string_view::npos) {
      safe += letter;
    } else {
      safe += fmt::format("&#{};", int{letter});
    }
  }
  return safe;
}

std::string row(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::string head(const std::vector<std::string>& cells) {
  return row(cells) + row(std::vector<std::string>(cells.size(), "---"));
}

std::string mark(const Json& cell) {
  return cell.at("verdict") == "violated" ? "**" + mark_of(cell) + "**" : mark_of(cell);
}

// A command holds no line break, so no fence inside it can begin a line.
std::string fenced(const std::string& command) { return "```sh\n" + command + "\n```\n"; }

std::string fitted(std::string text, const std::string& ending) {
  if (text.size() <= most_bytes) return text + ending;
  text.erase(text.rfind("|\n", most_bytes) + 2);
  return text + "\nThe rest is cut to fit; the CSV and the HTML report hold it all.\n";
}

}  // namespace

std::string comparison_markdown(const Json& document) {
  const Matrix matrix(document);
  std::string text = "## Can this consumer charge twice, or lose the order?\n";
  for (std::size_t charge = 0; charge < matrix.charges.size(); ++charge) {
    const auto [kind, meaning] = matrix.kind_of(charge);
    text += fmt::format("\n**{}** ({}): {}.\n\n", kind, meaning, escaped(matrix.answer(charge)));
    std::vector<std::string> cells{"Scenario"};
    for (const std::string& name : matrix.strategies) cells.push_back(escaped(name));
    text += head(cells);
    for (std::size_t scenario = 0; scenario < matrix.scenarios.size(); ++scenario) {
      cells = {escaped(matrix.scenarios[scenario])};
      for (std::size_t strategy = 0; strategy < matrix.strategies.size(); ++strategy)
        cells.push_back(mark(matrix.at(charge, scenario, strategy)));
      text += row(cells);
    }
  }

  std::string ending =
      "\nok: safe, and met a redelivery. -: safe, but met none. DBL: charged twice. LST: lost. "
      "STL: stalled. REJ: a good order set aside. D+L: several. ?: inconclusive. n/a: a step "
      "names a call that was never made. " +
      matrix.caveat() + "\n";
  std::string failures;
  std::size_t count = 0;
  for (const Json& cell : matrix.cells) {
    if (cell.at("verdict") != "violated" || ++count > failures_shown) continue;
    const std::string failure =
        fmt::format("\nUnder {} in {}: {}\n\n{}", escaped(text_in(cell, "strategy")),
                    escaped(text_in(cell, "scenario")), escaped(text_in(cell, "summary")),
                    fenced(text_in(cell, "command")));
    if (failures.size() + failure.size() < 4'500) failures += failure;
  }
  if (!failures.empty()) {
    ending += fmt::format("\n<details><summary>{}: how to replay {}</summary>\n{}\n</details>\n",
                          counted(count, "failure"), count > failures_shown ? "the first" : "them",
                          failures);
  }
  return fitted(std::move(text), ending);
}

std::string sweep_markdown(const Json& document) {
  const Sweep sweep(document);
  std::string text = fmt::format("## {}\n\n", escaped(sweep.title()));
  for (const std::string& cliff : sweep.cliffs()) text += "- At " + escaped(cliff) + "\n";
  std::vector<std::string> cells;
  cells.reserve(sweep.settings.size());
  for (const std::string& setting : sweep.settings) cells.push_back(escaped(setting));
  cells.emplace_back("Outcome");
  for (const Figure* figure : sweep.moving) cells.emplace_back(figure->heading);
  text += "\n" + head(cells);
  for (const Json& point : sweep.points) {
    cells.clear();
    for (const Json& value : point.at("values")) cells.push_back(escaped(value.get<std::string>()));
    cells.push_back(sweep.outcome_at(point));
    for (const Figure* figure : sweep.moving)
      cells.push_back(figure->shown(figure->in(point.at("spread"))));
    text += row(cells);
  }
  return fitted(std::move(text), "\n" + sweep.caveat() + "\n");
}

}  // namespace idemsim::reports

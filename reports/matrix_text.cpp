#include "reports/matrix_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/names.hpp"
#include "reports/text.hpp"

namespace idemsim::reports {
namespace {

using harness::Cell;
using harness::Comparison;
using harness::Verdict;

constexpr std::size_t cell_width = 4;
constexpr std::size_t block_columns = 10;

std::string mark_of(const Cell& cell) {
  if (cell.verdict == Verdict::safe) return cell.exercised ? "ok" : "-";
  if (cell.verdict == Verdict::inconclusive) return cell.applicable ? "?" : "n/a";
  constexpr auto marks = harness::spellings("DBL", "LST", "STL", "REJ");
  const std::string_view first = marks.at(index(cell.violations.front()));
  if (cell.violations.size() == 1) return std::string(first);
  const char second =
      cell.violations.size() == 2 ? marks.at(index(cell.violations[1])).front() : '+';
  return {first.front(), '+', second};
}

std::string row(std::string_view label, std::size_t label_width,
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
    text += fmt::format("{:-<{}}+", "  " + names[column] + " ", corner);
    for (std::size_t later = column + 1; later < names.size(); ++later) text += "   |";
    text += "\n";
  }
  return text + row("", label_width, std::vector<std::string>(names.size(), "|"));
}

std::size_t safe_in(const Comparison& comparison, std::size_t charge, std::size_t strategy) {
  std::size_t count = 0;
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    count += comparison.at(charge, scenario, strategy).verdict == Verdict::safe ? 1 : 0;
  }
  return count;
}

// The strategies from `first` up to `last`, as columns.
std::string block(const Comparison& comparison, std::size_t charge, std::size_t first,
                  std::size_t last, std::size_t label_width) {
  const auto columns = [&](auto cell_of) {
    std::vector<std::string> cells;
    for (std::size_t strategy = first; strategy < last; ++strategy)
      cells.push_back(cell_of(strategy));
    return cells;
  };
  std::string text =
      column_heads(columns([&](std::size_t at) { return comparison.strategies[at]; }), label_width);
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    text +=
        row(comparison.scenarios[scenario], label_width,
            columns([&](std::size_t at) { return mark_of(comparison.at(charge, scenario, at)); }));
  }
  return text + row("safe in", label_width, columns([&](std::size_t at) {
                      return std::to_string(safe_in(comparison, charge, at));
                    })) +
         "\n";
}

std::string section(const Comparison& comparison, std::size_t charge, std::size_t label_width) {
  const std::size_t strategies = comparison.strategies.size();
  std::vector<std::size_t> held(strategies);
  std::string blocks;
  for (std::size_t strategy = 0; strategy < strategies; ++strategy) {
    held[strategy] = safe_in(comparison, charge, strategy);
    if (strategy % block_columns != 0) continue;
    blocks += block(comparison, charge, strategy, std::min(strategy + block_columns, strategies),
                    label_width);
  }

  const std::size_t most = std::ranges::max(held);
  std::vector<std::string_view> best;
  for (std::size_t strategy = 0; strategy < strategies; ++strategy) {
    if (held[strategy] == most) best.emplace_back(comparison.strategies[strategy]);
  }
  std::string answer = fmt::format("{}", fmt::join(best, ", "));
  if (best.size() == strategies && strategies > 1) answer = "every strategy";
  answer = most == 0 ? "no strategy was safe in any scenario"
                     : fmt::format("{} {} safe in {} of {}", answer,
                                   best.size() > 1 && best.size() < strategies ? "were" : "was",
                                   most, counted(comparison.scenarios.size(), "scenario"));
  const std::string_view kind = comparison.charges[charge] == ChargeKind::gateway
                                    ? "GATEWAY CHARGE (a call that no rollback undoes)"
                                    : "DATABASE CHARGE (a row in the consumer's own database)";
  return hanging("", kind) + hanging("", "Best: " + answer + ".") + "\n" + blocks;
}

}  // namespace

std::string matrix_text(const Comparison& comparison) {
  std::size_t label_width = 0;
  for (const auto& scenario : comparison.scenarios) {
    label_width = std::max(label_width, width_of(printable(scenario)));
  }
  for (const std::string& name : comparison.strategies)
    label_width = std::max(label_width, name.size() + 2);
  const std::size_t room =
      page_width - cell_width * std::min(block_columns, comparison.strategies.size());
  label_width = std::clamp<std::size_t>(label_width, 8, room);

  std::string text;
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge) {
    text += section(comparison, charge, label_width);
  }
  text +=
      "ok   safe, and met a redelivery        -    safe, but met no redelivery\n"
      "DBL  an order was charged twice        LST  an order was lost\n"
      "STL  the group stalled                 REJ  a good order was set aside\n";
  const auto shown = [&comparison](auto test) {
    return std::ranges::any_of(comparison.cells, test);
  };
  if (shown([](const Cell& cell) { return cell.violations.size() > 1; })) {
    text += "D+L  several of those, by first letter\n";
  }
  if (shown([](const Cell& cell) { return cell.verdict == Verdict::inconclusive; })) {
    text += "?    inconclusive                      n/a  a step names a call it never made\n";
  }
  return text + "\n" +
         hanging("", fmt::format("Each cell is {}, and says nothing of other faults.",
                                 comparison.seeds == 1
                                     ? "one run of its script"
                                     : fmt::format("the worst of {} seeds", comparison.seeds)));
}

}  // namespace idemsim::reports

#include "reports/text/comparison_text.hpp"

#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t cell_width = 4;
constexpr std::size_t block_columns = 10;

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
    text += fmt::format("{:-<{}}+", "  " + printable(names[column]) + " ", corner);
    for (std::size_t later = column + 1; later < names.size(); ++later) text += "   |";
    text += "\n";
  }
  return text + row("", label_width, std::vector<std::string>(names.size(), "|"));
}

// The strategies from `first` up to `last`, as columns.
std::string block(const Matrix& comparison, std::size_t charge, std::size_t first, std::size_t last,
                  std::size_t label_width) {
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
                      return std::to_string(comparison.safe_in(charge, at));
                    })) +
         "\n";
}

std::string section(const Matrix& comparison, std::size_t charge, std::size_t label_width) {
  const auto [kind, meaning] = comparison.kind_of(charge);
  std::string text = fmt::format("{} ({})\n", boost::to_upper_copy(std::string(kind)), meaning) +
                     hanging("", "Best: " + comparison.answer(charge) + ".") + "\n";
  const std::size_t strategies = comparison.strategies.size();
  for (std::size_t first = 0; first < strategies; first += block_columns)
    text +=
        block(comparison, charge, first, std::min(first + block_columns, strategies), label_width);
  return text;
}

}  // namespace

std::string matrix_text(const Matrix& comparison) {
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
    return std::any_of(comparison.cells.begin(), comparison.cells.end(), test);
  };
  if (shown([](const Json& cell) { return cell.at("violations").size() > 1; })) {
    text += "D+L  several of those, by first letter\n";
  }
  if (shown([](const Json& cell) { return cell.at("verdict") == "inconclusive"; })) {
    text += "?    inconclusive                      n/a  a step names a call it never made\n";
  }
  return text + "\n" + hanging("", comparison.caveat());
}

}  // namespace idemsim::reports

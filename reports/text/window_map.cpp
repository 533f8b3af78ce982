#include "reports/text/window_map.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/require.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/story/descriptions.hpp"

namespace idemsim::reports {
namespace {

using harness::CrashWindow;

struct Column {
  /// The name of the fault, followed by a mark for each row.
  std::vector<std::string> cells;
  std::size_t width = 0;
  bool harmless = true;
};

std::string_view violation_mark(Violation violation) {
  switch (violation) {
    case Violation::double_charge:
      return "DOUBLE";
    case Violation::lost_order:
      return "LOST";
    case Violation::stall:
      return "STALL";
    case Violation::rejected_order:
      return "REJECT";
    case Violation::repeated_effect:
      return "AGAIN";
    case Violation::missing_effect:
      return "MISSING";
    case Violation::broken_invariant:
      return "BROKEN";
    case Violation::lua_error:
      return "LUA";
  }
  unknown_enumerator();
}

std::string_view mark_meaning(Violation violation) {
  switch (violation) {
    case Violation::double_charge:
      return "an order was charged twice";
    case Violation::lost_order:
      return "an order was never charged";
    case Violation::stall:
      return "the group stopped making progress";
    case Violation::rejected_order:
      return "a valid order was parked or dead-lettered before any fault";
    case Violation::repeated_effect:
      return "an effect happened too often";
    case Violation::missing_effect:
      return "an effect never happened";
    case Violation::broken_invariant:
      return "an invariant did not hold";
    case Violation::lua_error:
      return "the handler stopped with a Lua error";
  }
  unknown_enumerator();
}

std::string mark_of(const CrashWindow::Cell& cell) {
  if (!cell.tried) return "-";
  if (cell.violations.none() && cell.unfinished) return "?";
  if (cell.violations.none()) return cell.parks ? "park" : "ok";
  std::vector<std::string_view> shown;
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    if (!cell.violations[place]) continue;
    const std::string_view mark = violation_mark(static_cast<Violation>(place));
    shown.push_back(cell.violations.count() > 1 ? mark.substr(0, 1) : mark);
  }
  return fmt::format("{}", fmt::join(shown, "+"));
}

// Explains the marks that appear in the grid, and no others.
std::string legend_of(std::span<const CrashWindow> windows, std::span<const Column> columns) {
  std::string text;
  const auto explain = [&text](std::string_view mark, std::string_view meaning) {
    text += hanging("  " + padded(mark, 8), meaning);
  };
  CrashWindow::Cell any;
  for (const CrashWindow& window : windows) {
    for (const CrashWindow::Cell& cell : window.cells) any.violations |= cell.violations;
  }
  for (std::size_t place = 0; place < harness::violation_count; ++place) {
    const auto violation = static_cast<Violation>(place);
    if (any.violations[place]) explain(violation_mark(violation), mark_meaning(violation));
  }

  std::set<std::string> marks;
  for (const Column& column : columns) marks.insert(column.cells.begin() + 1, column.cells.end());
  const auto combined = std::ranges::find_if(
      marks, [](const std::string& mark) { return mark.find('+') != std::string::npos; });
  if (combined != marks.end()) explain(*combined, "several of these, by their first letters");
  if (marks.contains("park"))
    explain("park", "no violation, but a valid order was parked or dead-lettered");
  if (marks.contains("?")) explain("?", "a run reached max_events before it was over");
  if (marks.contains("-")) explain("-", "this fault was not tried at this step");
  return text;
}

std::vector<Column> columns_of(std::span<const CrashWindow> windows) {
  std::vector<Column> columns;
  for (std::size_t action = 0; action < harness::action_count; ++action) {
    Column column{{std::string(harness::names<harness::Action>.at(action))}};
    bool tried = false;
    for (const CrashWindow& window : windows) {
      const CrashWindow::Cell& cell = window.cells.at(action);
      column.cells.push_back(mark_of(cell));
      tried = tried || cell.tried;
      column.harmless =
          column.harmless && cell.violations.none() && !cell.unfinished && !cell.parks;
    }
    for (const std::string& cell : column.cells) column.width = std::max(column.width, cell.size());
    if (tried) columns.push_back(std::move(column));
  }
  return columns;
}

std::size_t width_of_all(std::span<const Column> columns) {
  std::size_t width = 0;
  for (const Column& column : columns) width += column.width + 1;
  return width;
}

}  // namespace

std::string window_map(std::span<const CrashWindow> windows) {
  std::vector<std::string> labels{""};
  std::size_t label_width = 0;
  for (const CrashWindow& window : windows) {
    label_width = std::max(label_width, labels.emplace_back("  " + label_of(window)).size() + 1);
  }

  // If the grid is too wide, drop the columns that show no harm, starting from the right.
  std::vector<Column> columns = columns_of(windows);
  std::vector<std::string> harmless;
  for (auto column = columns.end();
       column != columns.begin() && label_width + width_of_all(columns) > page_width;) {
    if (!(--column)->harmless) continue;
    harmless.insert(harmless.begin(), column->cells.front());
    column = columns.erase(column);
  }

  std::string text = "CRASH WINDOWS: the worst result of one fault (column) at each step (row)\n";
  for (std::span<const Column> left = columns; !left.empty();) {
    std::size_t count = left.size();
    while (count > 1 && label_width + width_of_all(left.first(count)) > page_width) --count;
    for (std::size_t row = 0; row < labels.size(); ++row) {
      std::string line = padded(labels[row], label_width);
      for (const Column& column : left.first(count))
        line += " " + padded(column.cells[row], column.width);
      text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
    }
    left = left.subspan(count);
  }
  if (!harmless.empty())
    text += hanging(
        "  ", fmt::format("These faults did no harm at any step: {}.", fmt::join(harmless, ", ")));
  return text + legend_of(windows, columns);
}

}  // namespace idemsim::reports

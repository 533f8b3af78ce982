#include "reports/text/window_map.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::reports {
namespace {

using harness::CrashWindow;

struct Column {
  /// The action, and then a mark for each window.
  std::vector<std::string> cells;
  std::size_t width = 0;
  bool harmless = true;
};

std::string mark_of(const CrashWindow::Cell& cell) {
  if (!cell.tried) return "-";
  if (cell.violations.none()) return cell.unfinished ? "?" : "ok";
  constexpr auto marks = harness::spellings("DOUBLE", "LOST", "STALL", "REJECT");
  std::vector<std::string_view> shown;
  for (std::size_t place = 0; place < marks.size(); ++place) {
    if (cell.violations[place])
      shown.push_back(marks.at(place).substr(0, cell.violations.count() > 1 ? 1 : 6));
  }
  return fmt::format("{}", fmt::join(shown, "+"));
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
      column.harmless = column.harmless && cell.violations.none() && !cell.unfinished;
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

std::string label_of(const CrashWindow& window) {
  return fmt::format("{} {}{}", harness::name_of(window.phase), harness::name_of(window.operation),
                     window.ordinal > 0 ? fmt::format(" {}", window.ordinal + 1) : "");
}

std::string window_map(std::span<const CrashWindow> windows) {
  std::vector<std::string> labels{""};
  std::size_t label_width = 0;
  for (const CrashWindow& window : windows) {
    label_width = std::max(label_width, labels.emplace_back("  " + label_of(window)).size() + 1);
  }

  // Columns with nothing to show make way, from the right, for those that have.
  std::vector<Column> columns = columns_of(windows);
  std::vector<std::string> harmless;
  for (auto column = columns.end();
       column != columns.begin() && label_width + width_of_all(columns) > page_width;) {
    if (!(--column)->harmless) continue;
    harmless.insert(harmless.begin(), column->cells.front());
    column = columns.erase(column);
  }

  std::string text = "CRASH WINDOWS: the worst that one fault does at each step\n";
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
    text += hanging("  ", fmt::format("ok at every step: {}", fmt::join(harmless, ", ")));
  if (text.find('+') != std::string::npos) {
    text += "  D+L and the like: several of DOUBLE, LOST and STALL, by first letter\n";
  }
  if (text.find('?') != std::string::npos) text += "  ?: a run used up its events\n";
  return text;
}

}  // namespace idemsim::reports

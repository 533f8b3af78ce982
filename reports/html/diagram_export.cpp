#include "reports/html/diagram_export.hpp"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/html/svg.hpp"

namespace idemsim::reports {
namespace {

constexpr double margin = 100;
constexpr double line_height = 16;
constexpr std::string_view window_note = "charged, and the offset is not yet committed";

std::vector<std::string> wrapped(std::string_view text) {
  std::vector<std::string> lines;
  boost::split(lines, hanging("", text), boost::is_any_of("\n"));
  lines.pop_back();
  return lines;
}

// The label leaves out the actor, because the lane where the arrow starts shows who acts.
std::string label_of(const Diagram::Step& step) {
  return (step.kind == Diagram::StepKind::fault ? "FAULT: " : "") + step.text;
}

// Mermaid reads punctuation as syntax, and has its own form of character references.
std::string for_mermaid(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    const bool plain = boost::is_alnum()(letter) || static_cast<unsigned char>(letter) > 0x7f ||
                       boost::is_any_of(" .,()-")(letter);
    safe += plain ? std::string(1, letter) : fmt::format("#{};", int{letter});
  }
  return safe;
}

}  // namespace

std::string diagram_svg(const Diagram& diagram, const std::string& title) {
  const std::vector<std::string>& lanes = diagram.lanes;
  const double room = std::max(static_cast<double>(page_width) * letter_width + 16,
                               90 * static_cast<double>(lanes.size()));
  const auto x_of = [&](double lane) {
    return margin + room * (lane + 0.5) / static_cast<double>(lanes.size());
  };
  const auto height_of = [](const std::string& text) {
    return line_height * static_cast<double>(wrapped(text).size());
  };

  const double top = height_of(title) + 56;
  double bottom = top;
  for (const Diagram::Step& step : diagram.steps) bottom += height_of(label_of(step)) + 18;
  Svg svg(margin + room + 8, bottom + 36, title);
  double y = 6;
  for (const std::string& line : wrapped(title)) svg.text(12, y += line_height, line, "strong");

  y = top;
  for (const Diagram::Step& step : diagram.steps) {
    const double height = height_of(label_of(step)) + 18;
    if (step.in_window) svg.rect(4, y, margin + room, height, "window");
    y += height;
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    svg.path(fmt::format("M{:.0f} {}V{}", x_of(static_cast<double>(lane)), top - 8, bottom),
             "grid");
    svg.text(x_of(static_cast<double>(lane)), top - 16, lanes[lane], "strong middle");
  }

  y = top;
  for (const Diagram::Step& step : diagram.steps) {
    const std::string kind(harness::name_of(step.kind));
    const double from = x_of(step.message ? static_cast<double>(step.message->from) : 0);
    const double to = x_of(step.message ? static_cast<double>(step.message->to) : 0);
    svg.text(margin - 8, y + line_height, step.time_text(), "faint end");
    for (const std::string& line : wrapped(label_of(step))) {
      const double width = letter_width * static_cast<double>(width_of(line));
      const double x = std::max(margin, std::min((from + to - width) / 2, margin + room - width));
      svg.text(x, y += line_height, line,
               (kind + (step.in_window ? " over-window" : " over-paper")).c_str());
    }
    y += 9;
    const double head = to > from ? -8 : 8;
    if (step.message) {
      svg.path(from == to
                   ? fmt::format("M{:.0f} {}l4 4-4 4-4-4z", from, y - 4)
                   : fmt::format("M{:.0f} {}H{:.0f}l{} -4v8l{} -4", from, y, to, head, -head),
               "arrow " + kind);
    }
    y += 9;
  }
  svg.rect(12, bottom + 12, 24, 14, "window");
  svg.text(44, bottom + 24, std::string(window_note), "faint");
  return svg.file();
}

std::string diagram_mermaid(const Diagram& diagram, const std::string& title) {
  const std::vector<std::string>& lanes = diagram.lanes;
  std::string text = "sequenceDiagram\n";
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    text += fmt::format("  participant L{} as {}\n", lane, for_mermaid(lanes[lane]));
  if (lanes.empty()) return text;
  const auto across = [&](std::string_view words) {
    return fmt::format("  Note over L0{}: {}\n",
                       lanes.size() > 1 ? fmt::format(",L{}", lanes.size() - 1) : "",
                       for_mermaid(words));
  };
  text += across(title);
  bool in_window = false;
  for (const Diagram::Step& step : diagram.steps) {
    if (std::exchange(in_window, step.in_window) != in_window)
      text += in_window ? "  rect rgba(255, 190, 0, 0.2)\n" : "  end\n";
    const std::string label = fmt::format("{} {}", step.time_text(), label_of(step));
    if (!step.message) {
      text += across(label);
      continue;
    }
    const std::size_t from = step.message->from;
    const std::size_t to = step.message->to;
    if (from == to) {
      text += fmt::format("  Note over L{}: {}\n", from, for_mermaid(label));
    } else {
      text += fmt::format("  L{}{}L{}: {}\n", from,
                          step.kind == Diagram::StepKind::error ? "--x" : "->>", to,
                          for_mermaid(label));
    }
  }
  if (in_window) text += "  end\n";
  return boost::contains(text, "\n  rect ")
             ? text + across(fmt::format("Shaded means {}", window_note))
             : text;
}

}  // namespace idemsim::reports

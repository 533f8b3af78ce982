#include "reports/html/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/html/svg.hpp"
#include "reports/text/figure_text.hpp"

namespace idemsim::reports {
namespace {

constexpr double plot_top = 28;
constexpr double plot_bottom = 208;
constexpr double least_plot_width = 320;
constexpr double label_height = 18;
constexpr int most_grid_steps = 4;
// A line with more points than this has a mark only at its highest.
constexpr std::size_t most_marks = 25;

// drawing.css gives each of six styles its own colour and dashes. With five shapes, thirty lines
// all look different.
constexpr std::size_t styles = 6;
constexpr auto shapes =
    std::to_array<std::string_view>({"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-4-4h8v8h-8z",
                                     "m0-5l5 9h-10z", "m0-5l5 5-5 5-5-5z", "m0 5l5-9h-10z"});

double width_in_pixels(std::string_view text) {
  return letter_width * static_cast<double>(width_of(printable(text)));
}

// The distance between gridlines is a round number in the unit in which they are labelled.
double grid_step(const studies::Figure& figure, double most) {
  using Unit = studies::Figure::Unit;
  const auto fits = [most](double step) { return step * most_grid_steps >= most; };
  double power = 1;
  if (figure.unit == Unit::bytes) power = 100;
  if (figure.unit == Unit::milliseconds && !fits(20'000)) {
    for (const double minutes : {0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0}) {
      if (fits(minutes * 60'000)) return minutes * 60'000;
    }
    power = 3'600'000;
  }
  for (;; power *= 10) {
    for (const double factor : {1, 2, 5}) {
      if (fits(factor * power)) return factor * power;
    }
  }
}

// Where everything goes. Labels that do not fit side by side are turned on end, so none is dropped.
struct Layout {
  explicit Layout(const Chart& chart) : first_x(chart.ticks.front().first) {
    double most = 0;
    double widest_name = 0;
    double widest_value = 0;
    for (const Chart::Series& line : chart.series) {
      for (const Chart::Point& point : line.points) {
        most = std::max(most, point.high);
        widest_value = std::max(widest_value, width_in_pixels(figure_text(*chart.figure, point.y)));
      }
      widest_name = std::max(widest_name, width_in_pixels(line.name));
    }
    step = grid_step(*chart.figure, most);
    steps = std::max(1, static_cast<int>(std::ceil(most / step)));
    left = 14 + std::max(width_in_pixels(figure_text(*chart.figure, step * steps)),
                         width_in_pixels(figure_text(*chart.figure, step)));

    double widest_tick = 0;
    for (const auto& [x, label] : chart.ticks)
      widest_tick = std::max(widest_tick, width_in_pixels(label));
    const auto ticks = static_cast<double>(chart.ticks.size());
    room = std::max(label_height, least_plot_width / ticks);
    // The values of several lines would be written over each other. They are in the table.
    shows_values = chart.series.size() == 1 && chart.ticks.size() <= most_marks;
    if (shows_values) room = std::max(room, widest_value + 4);
    right = left + room * ticks;
    span = std::max(chart.ticks.back().first - first_x, 1.0);
    turns_labels = widest_tick + 6 > room;
    axis_name_y = plot_bottom + 2 * label_height + (turns_labels ? widest_tick - 8 : 0);
    width = std::max({right + 28, left + 52 + widest_name, width_in_pixels(chart.x_label) + 16});
  }

  double x_of(double x) const {
    return left + room / 2 + (right - left - room) * (x - first_x) / span;
  }
  double y_of(double y) const {
    return plot_bottom - (plot_bottom - plot_top) * y / (step * steps);
  }

  double first_x;
  double span = 1;
  double step = 1;
  int steps = 1;
  double left = 0;
  double right = 0;
  /// The width that each tick has.
  double room = 0;
  double width = 0;
  double axis_name_y = 0;
  bool turns_labels = false;
  bool shows_values = false;
};

void draw_axes(Svg& svg, const Chart& chart, const Layout& layout) {
  if (chart.band) {
    const double from = layout.x_of(chart.band->first);
    const double to = layout.x_of(chart.band->second);
    svg.rect(from, plot_top, to - from, plot_bottom - plot_top, "window");
    svg.text((from + to) / 2, 12, chart.band_label, "faint middle");
  }
  for (int line = 0; line <= layout.steps; ++line) {
    const double value = line * layout.step;
    const double y = layout.y_of(value);
    svg.path(fmt::format("M{:.0f} {:.0f}H{:.0f}", layout.left, y, layout.right), "grid");
    svg.text(layout.left - 6, y + 4, line == 0 ? "0" : figure_text(*chart.figure, value),
             "faint end");
  }
  for (const auto& [value, label] : chart.ticks) {
    const double x = layout.x_of(value);
    if (layout.turns_labels) {
      svg.text(x + 4, plot_bottom + 8, label, "faint end").append_attribute("transform") =
          fmt::format("rotate(-90 {:.0f} {})", x + 4, plot_bottom + 8).c_str();
    } else {
      svg.text(x, plot_bottom + label_height, label, "faint middle");
    }
  }
  svg.text(layout.width / 2, layout.axis_name_y, chart.x_label, "faint middle");
}

void draw_point(Svg& svg, const Chart& chart, const Layout& layout, std::size_t place,
                const Chart::Point& point) {
  const double x = layout.x_of(point.x);
  const double y = layout.y_of(point.y);
  const std::string colour = fmt::format("line-{}", place % styles);
  if (point.high > point.low) {
    svg.path(
        fmt::format("M{:.0f} {:.0f}V{:.0f}", x, layout.y_of(point.low), layout.y_of(point.high)),
        "line solid " + colour);
  }
  const std::string value = figure_text(*chart.figure, point.y);
  const std::string& name = chart.series[place].name;
  svg.path(fmt::format("M{:.0f} {:.0f}{}", x, y, shapes.at(place % shapes.size())),
           "mark " + colour)
      .append_child("title")
      .text() =
      printable(fmt::format("{}{}{}: {}", point.label, name.empty() ? "" : ", ", name, value))
          .c_str();
  if (point.violated) svg.path(fmt::format("M{:.0f} {:.0f}m-7-7l14 14m0-14l-14 14", x, y), "cross");
  if (layout.shows_values) svg.text(x, layout.y_of(point.high) - 10, value, "middle over-paper");
}

void draw_series(Svg& svg, const Chart& chart, const Layout& layout, std::size_t place) {
  const auto& [name, points] = chart.series[place];
  const std::string colour = fmt::format("line-{}", place % styles);
  std::string line;
  for (const Chart::Point& point : points) {
    line += fmt::format("{}{:.0f} {:.0f}", line.empty() || point.follows_a_gap ? 'M' : 'L',
                        layout.x_of(point.x), layout.y_of(point.y));
  }
  if (!line.empty()) svg.path(line, "line " + colour);
  const auto highest = std::ranges::max_element(points, {}, &Chart::Point::y);
  for (const Chart::Point& point : points) {
    if (points.size() <= most_marks || points.size() <= chart.ticks.size() || &point == &*highest)
      draw_point(svg, chart, layout, place, point);
  }
  if (name.empty()) return;
  const double y = layout.axis_name_y + label_height * static_cast<double>(place + 1);
  svg.path(fmt::format("M{:.0f} {:.0f}h36", layout.left, y - 4), "line " + colour);
  svg.path(
      fmt::format("M{:.0f} {:.0f}{}", layout.left + 18, y - 4, shapes.at(place % shapes.size())),
      "mark " + colour);
  svg.text(layout.left + 44, y, name);
}

}  // namespace

std::string Chart::svg() const {
  const Layout layout(*this);
  const double legend = series.front().name.empty() ? 0 : static_cast<double>(series.size());
  Svg svg(layout.width, layout.axis_name_y + label_height * legend + 10, title);
  svg.set_least_width(0.8 * layout.width);
  draw_axes(svg, *this, layout);
  for (std::size_t place = 0; place < series.size(); ++place)
    draw_series(svg, *this, layout, place);
  return svg.fragment();
}

}  // namespace idemsim::reports

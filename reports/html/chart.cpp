#include "reports/html/chart.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "reports/html/svg.hpp"
#include "reports/text/figure_text.hpp"

namespace idemsim::reports {
namespace {

constexpr double left = 76;
constexpr double right = 412;
constexpr double plot_top = 24;
constexpr double plot_bottom = 204;
constexpr std::size_t most_ticks = 7;
// drawing.css gives each its own colour and dashes.
constexpr std::size_t styles = 6;

// The top of the y axis is 2, 4, 6, 8 or 10 times a power of ten, so that the middle label is
// whole.
double ceiling_of(double most) {
  for (std::int64_t power = 1;; power *= 10) {
    for (const std::int64_t factor : {2, 4, 6, 8, 10}) {
      if (static_cast<double>(factor * power) >= most) return static_cast<double>(factor * power);
    }
  }
}

}  // namespace

std::string Chart::svg() const {
  double most = 0;
  for (const Series& line : series) {
    for (const Point& point : line.points) most = std::max(most, point.high);
  }
  most = ceiling_of(most);
  const double span = std::max(ticks.back().first - ticks.front().first, 1.0);
  const auto x_of = [&](double x) {
    return left + 8 + (right - left - 8) * (x - ticks.front().first) / span;
  };
  const auto y_of = [&](double y) { return plot_bottom - (plot_bottom - plot_top) * y / most; };

  const bool named = !series.front().name.empty();
  Svg svg(440, plot_bottom + 48 + (named ? 18 * static_cast<double>(series.size()) : 0), title);
  if (band) {
    svg.rect(x_of(band->first), plot_top, x_of(band->second) - x_of(band->first),
             plot_bottom - plot_top, "window");
    svg.text(x_of((band->first + band->second) / 2), plot_top - 8, band_label, "faint middle");
  }
  for (const double y : {0.0, most / 2, most}) {
    svg.path(fmt::format("M{} {:.0f}H{}", left, y_of(y), right), "grid");
    svg.text(left - 6, y_of(y) + 4, figure_text(*figure, y), "faint end");
  }
  for (std::size_t tick = 0; tick < ticks.size();
       tick += (ticks.size() + most_ticks - 1) / most_ticks)
    svg.text(x_of(ticks[tick].first), plot_bottom + 18, ticks[tick].second, "faint middle");
  svg.text((left + right) / 2, plot_bottom + 36, x_label, "faint middle");

  for (std::size_t place = 0; place < series.size(); ++place) {
    const std::string style = fmt::format("line line-{}", place % styles);
    std::string line;
    std::string marks;
    for (const Point& point : series[place].points) {
      const double x = x_of(point.x);
      line += fmt::format("{}{:.0f} {:.0f}", line.empty() ? 'M' : 'L', x, y_of(point.y));
      if (point.high > point.low)
        marks += fmt::format("M{:.0f} {:.0f}V{:.0f}", x, y_of(point.low), y_of(point.high));
      if (point.violated)
        marks += fmt::format("M{:.0f} {:.0f}m-5-5l10 10m0-10l-10 10", x, y_of(point.y));
    }
    const double key = plot_bottom + 54 + 18 * static_cast<double>(place);
    svg.path(named ? line + fmt::format("M{} {}h36", left, key - 4) : line, style);
    if (!marks.empty()) svg.path(marks, style + " solid");
    if (named) svg.text(left + 44, key, series[place].name);
  }
  return svg.fragment();
}

}  // namespace idemsim::reports

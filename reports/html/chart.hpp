// A line chart, as static SVG for a page.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/trials/figures.hpp"

namespace idemsim::reports {

struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    /// The spread over the seeds, drawn as a whisker.
    double low = y;
    double high = y;
    /// Drawn with a cross over it.
    bool violated = false;
    /// Its x in words.
    std::string label;
    /// The point before it has no value, so no line leads here.
    bool follows_a_gap = false;
  };
  struct Series {
    std::string name;
    std::vector<Point> points;
  };

  std::string title;
  const studies::Figure* figure = nullptr;
  std::string x_label;
  /// From the least x to the greatest.
  std::vector<std::pair<double, std::string>> ticks;
  std::vector<Series> series;
  /// A range of x to shade, and its label.
  std::optional<std::pair<double, double>> band;
  std::string band_label;

  std::string svg() const;
};

}  // namespace idemsim::reports

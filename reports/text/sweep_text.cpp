#include "reports/text/sweep_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

constexpr std::size_t plots_in_a_terminal = 4;
constexpr double bar_width = 30;

std::string value_at(const Json& point, std::size_t setting) {
  return point.at("values").at(setting).get<std::string>();
}

std::pair<double, double> bounds_of(const Figure& figure, const Json& points) {
  std::pair<double, double> bounds(HUGE_VAL, 0);
  for (const Json& point : points) {
    const double value = figure.in(point.at("spread"));
    bounds = {std::min(bounds.first, value), std::max(bounds.second, value)};
  }
  return bounds;
}

}  // namespace

Sweep::Sweep(const Json& document)
    : points(document.at("points")),
      settings(document.at("settings").get<std::vector<std::string>>()),
      line_length(document.at("values").at(0).size()),
      document_(document) {
  for (const Figure& figure : figures()) {
    const auto [least, most] = bounds_of(figure, points);
    if (most - least > most / 20) moving.push_back(&figure);
  }
}

std::string Sweep::title() const {
  return fmt::format("{} in {}, under {}",
                     settings.size() == 1 ? settings[0] : settings[0] + " and " + settings[1],
                     text_in(document_, "scenario"), text_in(document_, "strategy"));
}

std::string Sweep::line_of(const Json& point) const {
  return settings.size() == 1 ? "" : fmt::format("with {}={}", settings[1], value_at(point, 1));
}

std::string Sweep::step_to(std::size_t point) const {
  return fmt::format("{} from {} to {}{}{}", settings[0], value_at(points[point - 1], 0),
                     value_at(points[point], 0), settings.size() == 1 ? "" : ", ",
                     line_of(points[point]));
}

std::vector<std::string> Sweep::cliffs() const {
  const auto outcome = [this](std::size_t point) {
    return points[point].at("verdict") == "safe" ? "safe" : outcome_of(points[point]);
  };
  std::vector<std::string> all;
  std::string steepest;
  double most = 0;
  for (std::size_t point = 1; point < points.size(); ++point) {
    if (point % line_length == 0) continue;
    if (outcome(point - 1) != outcome(point))
      all.push_back(
          fmt::format("{}, {} turns to {}.", step_to(point), outcome(point - 1), outcome(point)));
    if (moving.empty()) continue;
    const Figure& figure = *moving.front();
    const double from = figure.in(points[point - 1].at("spread"));
    const double to = figure.in(points[point].at("spread"));
    if (std::abs(to - from) <= most) continue;
    most = std::abs(to - from);
    steepest = fmt::format(
        "{}, the steepest step in \"{}\": from {} to {}. No outcome changes along that setting.",
        step_to(point), figure.heading, figure.shown(from), figure.shown(to));
  }
  if (all.empty())
    all.push_back(steepest.empty() ? "every value of " + settings[0] + ", much the same happens."
                                   : steepest);
  return all;
}

std::string Sweep::outcome_at(const Json& point) const {
  const auto seeds = document_.at("seeds").get<std::uint64_t>();
  if (point.at("verdict") != "violated" || seeds == 1) return outcome_of(point);
  return fmt::format("{} in {} of {}", outcome_of(point),
                     point.at("violated_runs").get<std::uint64_t>(), seeds);
}

std::string Sweep::caveat() const {
  return fmt::format("Each figure is the median of {}, simulated from the scenario's latencies.",
                     counted(document_.at("seeds").get<std::uint64_t>(), "seed"));
}

std::string Sweep::text() const {
  std::string text = hanging("SWEEP of ", title()) + "\n";
  for (const std::string& cliff : cliffs()) text += hanging("At ", cliff);

  std::size_t width = 0;
  for (const Json& point : points) width = std::max(width, width_of(printable(value_at(point, 0))));
  const auto plot = [&](std::string_view heading, const auto& rest_of) {
    text += fmt::format("\n{}\n", heading);
    for (std::size_t place = 0; place < points.size(); ++place) {
      if (settings.size() > 1 && place % line_length == 0)
        text += hanging(" ", line_of(points[place]));
      text += fmt::format("  {}  {}\n", padded(value_at(points[place], 0), width),
                          rest_of(points[place]));
    }
  };
  plot("Outcome", [this](const Json& point) { return outcome_at(point); });
  for (const Figure* figure :
       std::span(moving).first(std::min(moving.size(), plots_in_a_terminal))) {
    const double most = bounds_of(*figure, points).second;
    plot(figure->heading, [&](const Json& point) {
      const double value = figure->in(point.at("spread"));
      const std::string range = figure->range_in(point.at("spread"));
      return fmt::format(
          "|{} {}{}",
          std::string(static_cast<std::size_t>(std::ceil(bar_width * value / most)), '#'),
          figure->shown(value), range.empty() ? "" : " (" + range + ")");
    });
  }
  return text + "\n" +
         hanging("", caveat() + " The other formats hold every figure, and each point's command.");
}

}  // namespace idemsim::reports

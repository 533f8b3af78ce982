#include "reports/text/sweep_text.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/text/figure_text.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

using studies::Figure;
using studies::Sweep;
using studies::TrialResult;

constexpr std::size_t plots_in_a_terminal = 4;
constexpr double bar_width = 30;

std::pair<double, double> bounds_of(const Figure& figure, const Sweep& sweep) {
  std::pair<double, double> bounds(HUGE_VAL, 0);
  for (const TrialResult& point : sweep.points) {
    const double value = figure.in(point.spreads).median;
    if (figure.is_missing(value)) continue;
    bounds = {std::min(bounds.first, value), std::max(bounds.second, value)};
  }
  return bounds;
}

// Such as "strategy.ttl from 24h to 7d".
std::string step_to(const Sweep& sweep, std::size_t point) {
  return fmt::format("{} from {} to {}{}{}", sweep.settings.at(0),
                     sweep.points[point - 1].label.values.at(0),
                     sweep.points[point].label.values.at(0), sweep.settings.size() == 1 ? "" : ", ",
                     line_of(sweep, sweep.points[point]));
}

// One row for each point: its value, and then `text_of(point)`.
template <class TextOf>
std::string plot(const Sweep& sweep, std::string_view heading, TextOf text_of) {
  std::size_t width = 0;
  for (const TrialResult& point : sweep.points)
    width = std::max(width, width_of(printable(point.label.values.at(0))));
  std::string text = fmt::format("\n{}\n", heading);
  for (std::size_t place = 0; place < sweep.points.size(); ++place) {
    const TrialResult& point = sweep.points[place];
    if (sweep.settings.size() > 1 && place % sweep.line_length() == 0)
      text += hanging(" ", line_of(sweep, point));
    text += fmt::format("  {}  {}\n", padded(point.label.values.at(0), width), text_of(point));
  }
  return text;
}

}  // namespace

std::string title_of(const Sweep& sweep) {
  const std::vector<std::string>& settings = sweep.settings;
  return fmt::format("{} in {}, under {}",
                     settings.size() == 1 ? settings[0] : settings.at(0) + " and " + settings.at(1),
                     sweep.scenario, sweep.strategy);
}

std::vector<const Figure*> changing_figures(const Sweep& sweep) {
  std::vector<const Figure*> changing;
  for (const Figure& figure : studies::figures()) {
    const auto [least, most] = bounds_of(figure, sweep);
    const auto lacks_it = [&figure](const TrialResult& point) {
      return figure.is_missing(figure.in(point.spreads).median);
    };
    const bool some_lack_it = most > 0 && std::ranges::any_of(sweep.points, lacks_it);
    if (most - least > most / 20 || some_lack_it) changing.push_back(&figure);
  }
  return changing;
}

std::string line_of(const Sweep& sweep, const TrialResult& point) {
  if (sweep.settings.size() == 1) return "";
  return fmt::format("with {}={}", sweep.settings.at(1), point.label.values.at(1));
}

std::vector<std::string> turning_points(const Sweep& sweep) {
  const auto outcome = [&sweep](std::size_t point) {
    const studies::Outcome& found = sweep.points[point].outcome;
    return found.verdict == Verdict::safe && !found.parks ? "safe" : outcome_text(found);
  };
  const std::vector<const Figure*> changing = changing_figures(sweep);
  std::vector<std::string> all;
  std::string steepest;
  double most = 0;
  for (std::size_t point = 1; point < sweep.points.size(); ++point) {
    if (point % sweep.line_length() == 0) continue;
    if (outcome(point - 1) != outcome(point))
      all.push_back(fmt::format("{}, {} turns to {}.", step_to(sweep, point), outcome(point - 1),
                                outcome(point)));
    if (changing.empty()) continue;
    const Figure& figure = *changing.front();
    const double from = figure.in(sweep.points[point - 1].spreads).median;
    const double to = figure.in(sweep.points[point].spreads).median;
    if (std::abs(to - from) <= most || figure.is_missing(from) || figure.is_missing(to)) continue;
    most = std::abs(to - from);
    steepest = fmt::format("{}, \"{}\" changes the most: from {} to {}.", step_to(sweep, point),
                           figure.heading, figure_text(figure, from), figure_text(figure, to));
  }
  if (!all.empty()) return all;
  // The lines of a sweep with two settings can each have an outcome of their own.
  for (std::size_t first = 0; first < sweep.points.size(); first += sweep.line_length()) {
    const std::string line = line_of(sweep, sweep.points[first]);
    all.push_back(fmt::format("every value of {}{}{}, the outcome is the same: {}.",
                              sweep.settings.at(0), line.empty() ? "" : ", ", line,
                              outcome(first)));
  }
  if (!steepest.empty()) all.push_back(steepest);
  return all;
}

std::string outcome_at(const Sweep& sweep, const TrialResult& point) {
  if (point.outcome.verdict != Verdict::violated || sweep.seeds == 1)
    return outcome_text(point.outcome);
  return fmt::format("{} in {} of {}", outcome_text(point.outcome), point.violated_runs,
                     sweep.seeds);
}

std::string caveat_of(const Sweep& sweep) {
  return fmt::format("Each figure is the median of {}, simulated from the scenario's latencies.",
                     counted(sweep.seeds, "seed"));
}

std::string sweep_text(const Sweep& sweep) {
  std::string text = hanging("SWEEP of ", title_of(sweep)) + "\n";
  for (const std::string& change : turning_points(sweep)) text += hanging("At ", change);
  text += plot(sweep, "Outcome",
               [&sweep](const TrialResult& point) { return outcome_at(sweep, point); });

  std::vector<const Figure*> plotted = changing_figures(sweep);
  plotted.resize(std::min(plotted.size(), plots_in_a_terminal));
  for (const Figure* figure : plotted) {
    const double most = bounds_of(*figure, sweep).second;
    text += plot(sweep, figure->heading, [&](const TrialResult& point) {
      const double value = figure->in(point.spreads).median;
      const std::string bar(static_cast<std::size_t>(std::ceil(bar_width * (value / most))), '#');
      const std::string range = range_text(*figure, point.spreads);
      return fmt::format("|{} {}{}", bar, figure_text(*figure, value),
                         range.empty() ? "" : " (" + range + ")");
    });
  }
  return text + "\n" +
         hanging("", caveat_of(sweep) +
                         " The JSON and CSV formats have every figure, and the command that "
                         "repeats each point.");
}

}  // namespace idemsim::reports

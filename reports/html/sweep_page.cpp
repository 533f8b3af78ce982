#include <algorithm>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "harness/spec/names.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/sweep_text.hpp"

namespace idemsim::reports {
namespace {

std::string chart_of(const studies::Sweep& sweep, const studies::Figure& figure) {
  Chart chart{.title = fmt::format("{} against {}", figure.heading, sweep.settings.at(0)),
              .figure = &figure,
              .x_label = sweep.settings.at(0)};
  bool is_missing = false;
  for (std::size_t place = 0; place < sweep.points.size(); ++place) {
    const studies::TrialResult& point = sweep.points[place];
    const studies::Spread& spread = figure.in(point.spreads);
    const auto x = static_cast<double>(place % sweep.line_length());
    if (place < sweep.line_length()) chart.ticks.emplace_back(x, point.label.values.at(0));
    if (x == 0) chart.series.push_back({line_of(sweep, point)});
    const bool follows_a_gap = std::exchange(is_missing, figure.is_missing(spread.median));
    if (is_missing) continue;
    chart.series.back().points.push_back({.x = x,
                                          .y = spread.median,
                                          .low = spread.min,
                                          .high = spread.max,
                                          .violated = point.outcome.verdict == Verdict::violated,
                                          .label = point.label.values.at(0),
                                          .follows_a_gap = follows_a_gap});
  }
  return chart.svg();
}

// A table with more figures than this would be wider than a desktop's screen.
constexpr std::size_t most_figures_in_a_table = 8;

Json table_view(const studies::Sweep& sweep, std::span<const studies::Figure* const> figures) {
  Json table{{"headings", Json::array()}};
  for (const studies::Figure* figure : figures) table["headings"].push_back(figure->heading);
  for (const studies::TrialResult& point : sweep.points) {
    Json row{{"values", point.label.values},
             {"outcome", outcome_at(sweep, point)},
             {"verdict", harness::name_of(point.outcome.verdict)}};
    for (const studies::Figure* figure : figures)
      row["figures"].push_back(figure_view(*figure, point.spreads));
    table["rows"].push_back(std::move(row));
  }
  return table;
}

}  // namespace

std::string sweep_page(const studies::Sweep& sweep) {
  const std::vector<const studies::Figure*> changing = changing_figures(sweep);
  Json view{{"title", title_of(sweep)},
            {"changed_settings", sweep.changed_settings},
            {"turning_points", turning_points(sweep)},
            {"caveat", caveat_of(sweep)},
            {"settings", sweep.settings}};
  for (const studies::Figure* figure : changing)
    view["charts"].push_back({{"heading", figure->heading}, {"svg", chart_of(sweep, *figure)}});
  const std::size_t tables = std::max<std::size_t>(
      1, (changing.size() + most_figures_in_a_table - 1) / most_figures_in_a_table);
  for (std::size_t table = 0; table < tables; ++table) {
    const std::size_t first = changing.size() * table / tables;
    const std::size_t end = changing.size() * (table + 1) / tables;
    view["tables"].push_back(table_view(sweep, std::span(changing).subspan(first, end - first)));
  }
  for (const studies::TrialResult& point : sweep.points) view["commands"].push_back(point.command);
  return Page{"sweep", view}.html();
}

}  // namespace idemsim::reports

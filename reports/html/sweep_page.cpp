#include <fmt/format.h>

#include "reports/html/chart.hpp"
#include "reports/html/page.hpp"
#include "reports/text/sweep_text.hpp"

namespace idemsim::reports {
namespace {

std::string chart_of(const Sweep& sweep, const Figure& figure) {
  Chart chart{fmt::format("{} against {}", figure.heading, sweep.settings[0]), &figure,
              sweep.settings[0]};
  for (std::size_t place = 0; place < sweep.points.size(); ++place) {
    const Json& point = sweep.points[place];
    const Json& spread = point.at("spread");
    const auto x = static_cast<double>(place % sweep.line_length);
    if (place < sweep.line_length)
      chart.ticks.emplace_back(x, point.at("values").at(0).get<std::string>());
    if (x == 0) chart.series.push_back({sweep.line_of(point)});
    chart.series.back().points.push_back({x, figure.in(spread), figure.in(spread, "min"),
                                          figure.in(spread, "max"),
                                          point.at("verdict") == "violated"});
  }
  return chart.svg();
}

}  // namespace

std::string sweep_page(const Json& document) {
  const Sweep sweep(document);
  Json view{{"title", sweep.title()},
            {"cliffs", sweep.cliffs()},
            {"caveat", sweep.caveat()},
            {"settings", sweep.settings}};
  for (const Figure* figure : sweep.moving)
    view["charts"].push_back({{"heading", figure->heading}, {"svg", chart_of(sweep, *figure)}});
  for (const Json& point : sweep.points) {
    Json row{{"values", point.at("values")},
             {"outcome", sweep.outcome_at(point)},
             {"verdict", point.at("verdict")},
             {"command", point.at("command")}};
    for (const Figure* figure : sweep.moving) {
      const Json& spread = point.at("spread");
      row["figures"].push_back(
          {{"value", figure->shown(figure->in(spread))}, {"range", figure->range_in(spread)}});
    }
    view["rows"].push_back(std::move(row));
  }
  return page("sweep", view);
}

}  // namespace idemsim::reports

// The HTML report. It turns a comparison into the data that pages/comparison.html shows.
#include <algorithm>
#include <stdexcept>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/comparison_answer.hpp"
#include "reports/html/crash_windows_view.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/comparison_text.hpp"

namespace idemsim::reports {
namespace {

using studies::Comparison;
using studies::TrialResult;
using Keys = std::span<const std::string_view>;

constexpr auto all_costs = harness::spellings(
    "orders_per_second", "latency_p50_ms", "latency_p99_ms", "peak_lag", "database_operations",
    "peak_redis_bytes", "dead_letters", "parked", "cents_at_risk");
constexpr auto outage_costs = harness::spellings("peak_lag", "latency_p99_ms", "double_charged",
                                                 "lost", "database_operations");

Json headings_of(Keys keys) {
  Json all = Json::array();
  for (const std::string_view key : keys) all.push_back(studies::figure(key).heading);
  return all;
}

Json figures_of(const TrialResult& trial, Keys keys) {
  Json all = Json::array();
  for (const std::string_view key : keys)
    all.push_back(figure_view(studies::figure(key), trial.spreads));
  return all;
}

Json cost_row(const TrialResult& trial, Keys keys) {
  Json row = outcome_view(trial.outcome);
  row.update({{"name", trial.label.strategy}, {"figures", figures_of(trial, keys)}});
  return row;
}

// Adds each cell's story to `stories`.
Json matrix_view(const Comparison& comparison, std::size_t charge, Json& stories) {
  Json rows = Json::array();
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    Json row = encode(comparison.scenarios[scenario]);
    for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy) {
      const TrialResult& cell = comparison.cell(charge, scenario, strategy);
      Json shown = outcome_view(cell.outcome);
      shown["story"] = stories.size();
      const auto& [values, scenario_name, strategy_name, kind] = cell.label;
      shown["heading"] = fmt::format("{} under {}, with a {} charge", scenario_name, strategy_name,
                                     harness::name_of(kind));
      Json story =
          story_view({cell.summary, cell.command, cell.diagram.value_or(Diagram())},
                     fmt::format("{}/{}/{}", harness::name_of(kind), scenario_name, strategy_name),
                     text_in(shown, "heading"));
      if (Json fix = fix_view(comparison, charge, scenario, strategy); !fix.is_null())
        story["fix"] = std::move(fix);
      stories.push_back(std::move(story));
      row["cells"].push_back(std::move(shown));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Json charge_view(const Comparison& comparison, std::size_t charge, Json& stories) {
  const auto [kind, meaning] = charge_heading(comparison.charges[charge]);
  Json view{{"kind", kind},
            {"meaning", meaning},
            {"charge", harness::name_of(comparison.charges[charge])},
            {"answer", answer_view(comparison, charge)},
            {"window_fix", fix_of_crash_windows(comparison, charge)},
            {"rows", matrix_view(comparison, charge, stories)}};
  for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy) {
    view["totals"].push_back(comparison.safe_count(charge, strategy));
    view["costs"].push_back(cost_row(comparison.costs_of(charge, strategy), all_costs));
  }
  if (!comparison.shipped_costs.empty())
    view["costs"].push_back(cost_row(comparison.shipped_costs.at(charge), all_costs));
  return view;
}

Json outage_view(const studies::OutageScenario& scenario, const std::vector<TrialResult>& trials) {
  const auto x_of = [](std::chrono::milliseconds time) {
    return static_cast<double>(time.count());
  };
  Json view{{"world", encode(scenario)}, {"headings", headings_of(outage_costs)}};
  Chart chart{.title = "Lag over the outage",
              .figure = &studies::figure("peak_lag"),
              .x_label = "simulated time",
              .band = std::pair(x_of(scenario.from), x_of(scenario.to)),
              .band_label = "Redis is down"};
  double end = 0;
  for (const TrialResult& trial : trials) {
    view["rows"].push_back(cost_row(trial, outage_costs));
    Chart::Series& line = chart.series.emplace_back(Chart::Series{trial.label.strategy});
    for (const studies::LagSample& sample : trial.lag)
      line.points.push_back({.x = x_of(sample.at),
                             .y = static_cast<double>(sample.lag),
                             .label = format_duration(sample.at)});
    if (!line.points.empty()) end = std::max(end, line.points.back().x);
  }
  for (std::chrono::milliseconds at{}; chart.ticks.empty() || chart.ticks.back().first < end;
       at += std::chrono::minutes(1))
    chart.ticks.emplace_back(x_of(at), format_duration(at));
  view["svg"] = chart.svg();
  return view;
}

}  // namespace

std::string comparison_page(const Comparison& comparison) {
  if (!comparison.details) throw std::out_of_range("the comparison has no details for its page");
  const studies::ComparisonDetails& details = *comparison.details;
  Json view = encode(details);
  view.update(
      {{"title", "Can this consumer charge twice, or lose the order?"},
       {"scope", fmt::format("{} against {}",
                             counted(comparison.strategies.size(), "strategy", "strategies"),
                             counted(comparison.scenarios.size(), "scenario"))},
       {"caveat", caveat_of(comparison)},
       {"changed_settings", comparison.changed_settings},
       {"beyond_every_strategy", beyond_every_strategy(comparison)},
       {"window_faults", faults_view(comparison)},
       {"window_settings", common_settings_of_maps(comparison)},
       {"all_costs", headings_of(all_costs)},
       {"version", comparison.version},
       {"strategies", encode(comparison.strategies)},
       {"scenarios", encode(comparison.scenarios)},
       {"has_guarantees", !details.guarantees.empty()}});
  Json stories = Json::array();
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge)
    view["charges"].push_back(charge_view(comparison, charge, stories));
  // A fix names a cell's story by the cell's position, so the other stories come after those.
  Json examples = Json::array();
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge) {
    for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy) {
      view["charges"][charge]["maps"].push_back(
          crash_windows_view(comparison.windows_of(charge, strategy), examples, stories));
    }
  }
  view["window_examples"] = std::move(examples);
  if (details.outage_scenario)
    view["outage"] = outage_view(*details.outage_scenario, comparison.outage);
  return Page{"comparison", view, stories}.html();
}

}  // namespace idemsim::reports

// The HTML report. It turns a comparison into the data that pages/comparison.html shows.
#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/data/result_fields.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/page.hpp"
#include "reports/html/pages.hpp"
#include "reports/text/comparison_text.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

using studies::Comparison;
using studies::TrialResult;
using Keys = std::span<const std::string_view>;

constexpr auto headline_costs = harness::spellings("latency_p50_ms", "database_operations",
                                                   "peak_redis_bytes", "cents_at_risk");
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

// A class of style.css.
std::string_view style_of(const studies::Outcome& outcome) {
  if (outcome.verdict != Verdict::violated)
    return outcome.verdict == Verdict::safe && outcome.exercised ? "safe" : "quiet";
  if (outcome.violations == std::vector{Violation::lost_order}) return "lost";
  return outcome.violations == std::vector{Violation::stall} ? "stalled" : "violated";
}

Json outcome_view(const studies::Outcome& outcome) {
  return {
      {"mark", mark_of(outcome)}, {"style", style_of(outcome)}, {"outcome", outcome_text(outcome)}};
}

Json cost_row(const TrialResult& trial, Keys keys) {
  Json row = outcome_view(trial.outcome);
  row.update({{"name", trial.label.strategy}, {"figures", figures_of(trial, keys)}});
  return row;
}

// Such as "double charge in ttl-expiry, manual-replay".
Json exceptions_view(const Comparison& comparison, std::size_t charge, std::size_t strategy) {
  std::map<std::string, std::vector<std::string_view>> exceptions;
  for (std::size_t scenario = 0; scenario < comparison.scenarios.size(); ++scenario) {
    const TrialResult& cell = comparison.cell(charge, scenario, strategy);
    const std::string& name = comparison.scenarios[scenario].name;
    if (cell.outcome.verdict != Verdict::safe) {
      exceptions[outcome_text(cell.outcome)].emplace_back(name);
    } else if (studies::figure("cents_at_risk").in(cell.spreads).max > 0) {
      exceptions["money left to reconcile"].emplace_back(name);
    }
  }
  Json all = Json::array();
  for (const auto& [what, where] : exceptions)
    all.push_back(fmt::format("{} in {}", what, fmt::join(where, ", ")));
  return all;
}

Json best_view(const Comparison& comparison, std::size_t charge) {
  Json all = Json::array();
  for (const std::size_t strategy : comparison.best_strategies(charge)) {
    const studies::Outcome& searched = comparison.windows_of(charge, strategy).outcome;
    const bool safe = searched.verdict == Verdict::safe;
    all.push_back({{"name", comparison.strategies[strategy].name},
                   {"figures", figures_of(comparison.costs_of(charge, strategy), headline_costs)},
                   {"exceptions", exceptions_view(comparison, charge, strategy)},
                   {"searched", safe ? "nothing found" : outcome_text(searched)},
                   {"style", safe ? "safe" : "violated"}});
  }
  return all;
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
      stories.push_back(
          story_view({cell.summary, cell.command, cell.diagram.value_or(Diagram())},
                     fmt::format("{} under {}, with a {} charge", cell.label.scenario,
                                 cell.label.strategy, harness::name_of(cell.label.charge))));
      row["cells"].push_back(std::move(shown));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Json crash_windows_view(const studies::CrashWindowMap& map) {
  std::set<harness::Action> tried;
  for (const studies::CrashWindowRow& row : map.rows) {
    for (const auto& [action, outcome] : row.faults) tried.insert(action);
  }
  Json view = outcome_view(map.outcome);
  view.update({{"name", map.label.strategy},
               {"runs", counted(map.runs, "run")},
               {"command", map.command},
               {"faults", Json::array()},
               {"steps", Json::array()}});
  for (const harness::Action action : tried) view["faults"].push_back(harness::name_of(action));
  for (const studies::CrashWindowRow& row : map.rows) {
    Json shown{{"step", row.step}};
    for (const harness::Action action : tried) {
      shown["cells"].push_back(row.faults.contains(action)
                                   ? outcome_view(row.faults.at(action))
                                   : Json{{"mark", ""}, {"style", "quiet"}});
    }
    view["steps"].push_back(std::move(shown));
  }
  return view;
}

Json charge_view(const Comparison& comparison, std::size_t charge, Json& stories) {
  const auto [kind, meaning] = charge_heading(comparison.charges[charge]);
  Json view{{"kind", kind},
            {"meaning", meaning},
            {"answer", best_sentence(comparison, charge)},
            {"best", best_view(comparison, charge)},
            {"rows", matrix_view(comparison, charge, stories)}};
  for (std::size_t strategy = 0; strategy < comparison.strategies.size(); ++strategy) {
    view["totals"].push_back(comparison.safe_count(charge, strategy));
    view["costs"].push_back(cost_row(comparison.costs_of(charge, strategy), all_costs));
    view["maps"].push_back(crash_windows_view(comparison.windows_of(charge, strategy)));
  }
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
      line.points.push_back({x_of(sample.at), static_cast<double>(sample.lag)});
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
       {"headline_costs", headings_of(headline_costs)},
       {"all_costs", headings_of(all_costs)},
       {"version", comparison.version},
       {"strategies", encode(comparison.strategies)},
       {"scenarios", encode(comparison.scenarios)},
       {"has_guarantees", !details.guarantees.empty()}});
  Json stories = Json::array();
  for (std::size_t charge = 0; charge < comparison.charges.size(); ++charge)
    view["charges"].push_back(charge_view(comparison, charge, stories));
  if (details.outage_scenario)
    view["outage"] = outage_view(*details.outage_scenario, comparison.outage);
  return page("comparison", view, stories);
}

}  // namespace idemsim::reports

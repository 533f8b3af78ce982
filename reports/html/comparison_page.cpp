// The HTML report: turns a comparison's document into what pages/comparison.html shows.
#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "harness/spec/names.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/page.hpp"
#include "reports/text/outcome_text.hpp"

namespace idemsim::reports {
namespace {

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
  for (const std::string_view key : keys) all.push_back(figure(key).heading);
  return all;
}

Json figures_of(const Json& trial, Keys keys) {
  Json all = Json::array();
  for (const std::string_view key : keys) {
    const Figure& shown = figure(key);
    all.push_back({{"value", shown.shown(shown.in(trial.at("spread")))},
                   {"range", shown.range_in(trial.at("spread"))}});
  }
  return all;
}

Json mark_view(const Json& cell) {
  const std::string mark = mark_of(cell);
  std::string_view style = mark == "ok" ? "safe" : "quiet";
  if (cell.at("verdict") == "violated") style = mark == "LST" ? "lost" : "violated";
  if (mark == "STL") style = "stalled";
  return {{"mark", mark}, {"style", style}, {"outcome", outcome_of(cell)}};
}

class View {
 public:
  explicit View(const Json& document) : document_(document), matrix_(document) {}

  std::string finish() {
    Json view{{"title", "Can this consumer charge twice, or lose the order?"},
              {"scope", fmt::format("{} against {}",
                                    counted(matrix_.strategies.size(), "strategy", "strategies"),
                                    counted(matrix_.scenarios.size(), "scenario"))},
              {"caveat", matrix_.caveat()},
              {"headline_costs", headings_of(headline_costs)},
              {"all_costs", headings_of(all_costs)}};
    for (const char* key : {"version", "strategies", "scenarios", "cost_world", "window_bound",
                            "guarantees", "guarantees_assume"})
      view[key] = document_.value(key, Json());
    view["has_guarantees"] = !view["guarantees"].empty();
    for (std::size_t charge = 0; charge < matrix_.charges.size(); ++charge) {
      const auto [kind, meaning] = matrix_.kind_of(charge);
      view["charges"].push_back({{"kind", kind},
                                 {"meaning", meaning},
                                 {"answer", matrix_.answer(charge)},
                                 {"best", best(charge)},
                                 {"rows", rows(charge)},
                                 {"totals", totals(charge)},
                                 {"costs", costs(charge)},
                                 {"maps", maps(charge)}});
    }
    if (document_.contains("outage")) view["outage"] = outage();
    return page("comparison", view, stories_);
  }

 private:
  const Json& trial(const char* section, std::size_t charge, std::size_t strategy) const {
    return document_.at(section).at(charge * matrix_.strategies.size() + strategy);
  }
  const Json& cost_of(std::size_t charge, std::size_t strategy) const {
    const Json& own = document_.at("cost_world").at("scenario");
    return own.is_null() ? trial("costs", charge, strategy)
                         : matrix_.at(charge, own.get<std::size_t>(), strategy);
  }

  Json best(std::size_t charge) const {
    Json all = Json::array();
    for (const std::size_t strategy : matrix_.best(charge)) {
      std::map<std::string, std::vector<std::string_view>> exceptions;
      for (std::size_t scenario = 0; scenario < matrix_.scenarios.size(); ++scenario) {
        const Json& cell = matrix_.at(charge, scenario, strategy);
        if (cell.at("verdict") != "safe") {
          exceptions[outcome_of(cell)].emplace_back(matrix_.scenarios[scenario]);
        } else if (figure("cents_at_risk").in(cell.at("spread"), "max") > 0) {
          exceptions["money left to reconcile"].emplace_back(matrix_.scenarios[scenario]);
        }
      }
      Json row{{"name", matrix_.strategies[strategy]},
               {"figures", figures_of(cost_of(charge, strategy), headline_costs)}};
      for (const auto& [what, where] : exceptions)
        row["exceptions"].push_back(fmt::format("{} in {}", what, fmt::join(where, ", ")));
      const std::string harms = harms_in(trial("windows", charge, strategy));
      row["searched"] = harms.empty() ? "nothing found" : harms;
      row["style"] = harms.empty() ? "safe" : "violated";
      all.push_back(std::move(row));
    }
    return all;
  }

  static std::string harms_in(const Json& search) {
    return search.at("verdict") == "safe" ? "" : outcome_of(search);
  }

  Json rows(std::size_t charge) {
    Json all = Json::array();
    for (std::size_t scenario = 0; scenario < matrix_.scenarios.size(); ++scenario) {
      Json row = document_.at("scenarios").at(scenario);
      for (std::size_t strategy = 0; strategy < matrix_.strategies.size(); ++strategy) {
        const Json& cell = matrix_.at(charge, scenario, strategy);
        Json shown = mark_view(cell);
        shown["story"] = stories_.size();
        stories_.push_back(
            story_of(cell, fmt::format("{} under {}, with a {} charge", matrix_.scenarios[scenario],
                                       matrix_.strategies[strategy], matrix_.charges[charge])));
        row["cells"].push_back(std::move(shown));
      }
      all.push_back(std::move(row));
    }
    return all;
  }

  Json totals(std::size_t charge) const {
    Json all = Json::array();
    for (std::size_t strategy = 0; strategy < matrix_.strategies.size(); ++strategy)
      all.push_back(matrix_.safe_in(charge, strategy));
    return all;
  }

  static Json cost_row(const Json& trial, Keys keys) {
    Json row = mark_view(trial);
    row.update({{"name", trial.at("strategy")}, {"figures", figures_of(trial, keys)}});
    return row;
  }

  Json costs(std::size_t charge) const {
    Json all = Json::array();
    for (std::size_t strategy = 0; strategy < matrix_.strategies.size(); ++strategy)
      all.push_back(cost_row(cost_of(charge, strategy), all_costs));
    return all;
  }

  Json maps(std::size_t charge) const {
    Json all = Json::array();
    for (std::size_t strategy = 0; strategy < matrix_.strategies.size(); ++strategy) {
      const Json& search = trial("windows", charge, strategy);
      Json map = mark_view(search);
      map.update({{"name", matrix_.strategies[strategy]},
                  {"runs", counted(search.at("runs").get<std::uint64_t>(), "run")},
                  {"command", search.at("command")},
                  {"faults", Json::array()},
                  {"steps", Json::array()}});
      const Json& windows = search.at("map");
      for (const std::string_view name : harness::names<harness::Action>) {
        const auto tried = [name](const Json& window) {
          return window.at("faults").contains(name);
        };
        if (std::ranges::any_of(windows, tried)) map["faults"].push_back(name);
      }
      for (const Json& window : windows) {
        Json row{{"step", window.at("step")}};
        for (const Json& fault : map["faults"]) {
          const Json cell = window.at("faults").value(fault.get<std::string>(), Json());
          row["cells"].push_back(cell.is_null() ? Json{{"mark", ""}, {"style", "quiet"}}
                                                : mark_view(cell));
        }
        map["steps"].push_back(std::move(row));
      }
      all.push_back(std::move(map));
    }
    return all;
  }

  Json outage() const {
    const Json& world = document_.at("outage_world");
    Json view{{"world", world}, {"headings", headings_of(outage_costs)}};
    Chart chart{"Lag over the outage", &figure("peak_lag"), "simulated time"};
    chart.band = {world.at("from_ms").get<double>(), world.at("to_ms").get<double>()};
    chart.band_label = "Redis is down";
    double end = 0;
    for (const Json& trial : document_.at("outage")) {
      view["rows"].push_back(cost_row(trial, outage_costs));
      Chart::Series& line = chart.series.emplace_back(Chart::Series{text_in(trial, "strategy")});
      for (const Json& sample : trial.at("lag"))
        line.points.push_back({sample.at(0).get<double>(), sample.at(1).get<double>()});
      if (!line.points.empty()) end = std::max(end, line.points.back().x);
    }
    for (std::chrono::milliseconds at{}; chart.ticks.empty() || chart.ticks.back().first < end;
         at += std::chrono::minutes(1))
      chart.ticks.emplace_back(static_cast<double>(at.count()), format_duration(at));
    view["svg"] = chart.svg();
    return view;
  }

  const Json& document_;
  Matrix matrix_;
  Json stories_ = Json::array();
};

}  // namespace

std::string comparison_page(const Json& document) { return View(document).finish(); }

}  // namespace idemsim::reports

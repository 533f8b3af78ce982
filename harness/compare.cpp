#include "harness/compare.hpp"

#include <algorithm>

#include "harness/format/parts.hpp"
#include "harness/format/readers.hpp"
#include "harness/workers.hpp"

namespace idemsim::harness {
namespace {

Override setting(std::string_view name, std::string_view value) {
  return make_override(name, flag_value(std::string(value), "compare"));
}

Cell played(Cell cell, Runner& runner, const ScenarioFile& file, std::uint32_t seeds) {
  Scenario scenario = file.read(cell.changes);
  const std::uint64_t own_seed = cell.seed = scenario.seed;
  for (std::uint32_t round = 0; round < seeds; ++round, ++scenario.seed) {
    const RunResult result = runner.run(scenario);
    if (round == 0 || result.verdict > cell.verdict) {
      cell.metrics = result.metrics;
      cell.verdict = result.verdict;
      cell.seed = scenario.seed;
    }
    std::vector<Violation> all;
    std::ranges::set_union(cell.violations, result.violations(), std::back_inserter(all));
    cell.violations = std::move(all);
    cell.exercised = cell.exercised || result.redeliveries > 0;
    cell.applicable = cell.applicable || result.applicable;
  }
  if (cell.seed != own_seed) cell.changes.push_back(setting("seed", std::to_string(cell.seed)));
  return cell;
}

// An option such as `ttl` goes to the strategies that have it.
std::vector<Override> changes_for(const ScenarioFile& file, const strategies::BuiltIn& strategy,
                                  const std::vector<Override>& overrides) {
  std::vector<Override> changes;
  const Value* own = file.root().find("strategy");
  const bool keeps_options =
      own != nullptr && own->items.size() > 1 && strategy.name == own_strategy(file.root());
  if (!keeps_options) changes.push_back(setting("strategy", strategy.name));
  std::ranges::copy_if(overrides, std::back_inserter(changes), [&](const Override& change) {
    if (change.section.empty()) return change.value.key != "charge";
    return change.section != "strategy" ||
           std::ranges::count(strategy.options, change.value.key) > 0;
  });
  return changes;
}

void check_overrides(const std::vector<Override>& overrides,
                     const std::vector<const strategies::BuiltIn*>& chosen) {
  std::vector<std::string_view> options;
  for (const auto* strategy : chosen) {
    std::ranges::copy_if(
        strategy->options, std::back_inserter(options),
        [&](std::string_view name) { return std::ranges::count(options, name) == 0; });
  }
  for (const auto& [section, value] : overrides) {
    if (section.empty() && value.key == "strategy")
      value.refuse("choose strategies with --strategy");
    if (section == "strategy" && std::ranges::count(options, value.key) == 0) {
      value.refuse(unknown("option", value.key, options));
    }
  }
}

}  // namespace

Comparison compare(std::span<const ScenarioFile> files, const ComparisonPlan& plan,
                   std::vector<std::string>& warnings) {
  std::vector<const strategies::BuiltIn*> chosen;
  for (const Value& name : plan.strategies) {
    const auto* strategy = &read_strategy_name(name);
    if (std::ranges::count(chosen, strategy) == 0) chosen.push_back(strategy);
  }
  if (chosen.empty()) {
    for (const auto& strategy : strategies::catalogue()) chosen.push_back(&strategy);
  }
  check_overrides(plan.overrides, chosen);

  Comparison comparison{.charges = {ChargeKind::gateway, ChargeKind::database},
                        .seeds = plan.seeds};
  for (const auto& [section, value] : plan.overrides) {
    if (section.empty() && value.key == "charge") {
      comparison.charges = {read_enum<ChargeKind>(value, "kind of charge")};
    }
  }
  for (const auto* strategy : chosen) comparison.strategies.emplace_back(strategy->name);
  for (const ScenarioFile& file : files) {
    // With its own strategy and charge, so that a mistake in either is refused.
    const auto* own = strategies::find(own_strategy(file.root()));
    comparison.scenarios.push_back(
        file.read(changes_for(file, *own, plan.overrides), warnings).name);
  }

  std::vector<Cell> cells;
  for (const ChargeKind charge : comparison.charges) {
    for (std::size_t scenario = 0; scenario < files.size(); ++scenario) {
      for (std::size_t strategy = 0; strategy < chosen.size(); ++strategy) {
        Cell& cell = cells.emplace_back(Cell{charge, scenario, strategy});
        cell.changes = changes_for(files[scenario], *chosen[strategy], plan.overrides);
        cell.changes.push_back(setting("charge", name_of(charge)));
      }
    }
  }
  in_order(
      cells.size(), plan.jobs,
      [&](Runner& runner, std::uint64_t place) {
        return played(cells[place], runner, files[cells[place].scenario], plan.seeds);
      },
      [&comparison](Cell cell) {
        comparison.cells.push_back(std::move(cell));
        return true;
      });
  return comparison;
}

}  // namespace idemsim::harness

#include "studies/compare/grid.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "studies/compare/comparison.hpp"
#include "studies/verify/fixes.hpp"

namespace idemsim::studies {
namespace {

harness::Override setting(std::string_view name, std::string_view value) {
  return harness::make_override(name, harness::flag_value(std::string(value), "compare"));
}

/// One column of the grid: a strategy, under one configuration file if any is given.
struct Column {
  std::string name;
  /// The override that selects this strategy in a scenario file.
  harness::Override choice;
  /// Null for a handler in Lua.
  const strategies::BuiltIn* built_in = nullptr;
  const harness::config::Import* config = nullptr;

  std::string_view description() const {
    return built_in != nullptr ? built_in->summary : description_of_a_handler(choice.value.text);
  }

  bool takes(std::string_view option) const {
    return built_in != nullptr && std::ranges::count(built_in->options, option) > 0;
  }
};

Column column_for(const harness::Value& strategy) {
  harness::Override choice = harness::make_override("strategy", strategy);
  const std::string name = harness::strategy_name(choice.value);
  if (choice.value.find("lua") != nullptr) return {name, std::move(choice)};
  return {name, setting("strategy", name), strategies::find(name)};
}

// If no strategy is named, the files' own Lua handlers, every recipe and the shipped handlers are
// compared.
std::vector<Column> columns_for(std::span<const harness::ScenarioFile> files,
                                std::vector<harness::Value> named) {
  if (named.empty()) {
    for (const harness::ScenarioFile& file : files) {
      const harness::Value* own = file.root().find("strategy");
      if (own != nullptr && own->find("lua") != nullptr) named.push_back(*own);
    }
    for (const auto& strategy : strategies::catalogue())
      named.push_back(harness::flag_value(std::string(strategy.name), "compare"));
    for (const ChargeKind charge : {ChargeKind::gateway, ChargeKind::database})
      named.push_back(harness::flag_value(safe_handler_for(charge), "compare"));
  }
  std::vector<Column> all;
  for (const harness::Value& strategy : named) {
    Column next = column_for(strategy);
    const auto is_next = [&next](const Column& other) {
      return harness::to_json(other.choice.value) == harness::to_json(next.choice.value);
    };
    if (std::ranges::any_of(all, is_next)) continue;
    const std::string name = next.name;
    for (int copy = 2; std::ranges::count(all, next.name, &Column::name) > 0; ++copy)
      next.name = fmt::format("{} ({})", name, copy);
    all.push_back(std::move(next));
  }
  return all;
}

std::vector<Column> with_each_config(const std::vector<harness::config::Import>& configs,
                                     const std::vector<Column>& strategies) {
  std::vector<Column> all;
  for (const Column& strategy : strategies) {
    if (configs.empty()) all.push_back(strategy);
    for (const harness::config::Import& config : configs) {
      all.emplace_back(strategy).config = &config;
      if (configs.size() > 1) all.back().name += " with " + config.path;
    }
  }
  return all;
}

// An option such as `ttl` is passed only to the strategies that have that option.
std::vector<harness::Override> changes_for(const harness::ScenarioFile& file,
                                           const Column& strategy,
                                           const std::vector<harness::Override>& overrides) {
  std::vector<harness::Override> changes;
  const harness::Value* own = file.root().find("strategy");
  const bool is_own =
      own != nullptr && own->items.size() > 1 &&
      (strategy.built_in != nullptr
           ? own->find("lua") == nullptr && strategy.built_in->name == harness::strategy_name(*own)
           : harness::to_json(*own) == harness::to_json(strategy.choice.value));

  std::ranges::copy_if(overrides, std::back_inserter(changes),
                       [&](const harness::Override& change) {
                         if (change.section.empty()) return change.value.key != "charge";
                         return change.section != "strategy" || strategy.takes(change.value.key);
                       });
  if (strategy.config != nullptr) changes = strategy.config->under(file, changes);
  if (!is_own) changes.insert(changes.begin(), strategy.choice);
  return changes;
}

void check_overrides(const std::vector<harness::Override>& overrides,
                     const std::vector<Column>& chosen) {
  std::vector<std::string_view> options;
  for (const Column& strategy : chosen) {
    if (strategy.built_in == nullptr) continue;
    std::ranges::copy_if(
        strategy.built_in->options, std::back_inserter(options),
        [&](std::string_view name) { return std::ranges::count(options, name) == 0; });
  }
  for (const auto& [section, value, is_default] : overrides) {
    if (section.empty() && value.key == "strategy")
      value.refuse("choose strategies with --strategy");
    if (section == "strategy" && std::ranges::count(options, value.key) == 0) {
      value.refuse(harness::unknown("option", value.key, options));
    }
  }
}

}  // namespace

ComparisonGrid lay_out(std::span<const harness::ScenarioFile> files, const ComparisonPlan& plan,
                       std::vector<std::string>& warnings) {
  const std::vector<Column> named = columns_for(files, plan.strategies);
  const std::vector<Column> chosen = with_each_config(plan.configs, named);
  check_overrides(plan.overrides, chosen);

  ComparisonGrid grid{.charges = {ChargeKind::gateway, ChargeKind::database}};
  for (const auto& [section, value, is_default] : plan.overrides) {
    if (section.empty() && value.key == "charge") {
      grid.charges = {harness::read_enum<ChargeKind>(value, "kind of charge")};
    }
  }
  for (const Column& strategy : named) grid.choices.push_back(strategy.choice.value);
  for (const Column& strategy : chosen) {
    grid.strategies.push_back(strategy.name);
    grid.descriptions.emplace_back(strategy.description());
    grid.built_ins.push_back(strategy.built_in);
    grid.not_understood.emplace_back();
    if (strategy.config != nullptr) grid.not_understood.back() = strategy.config->not_understood;
  }
  for (const harness::ScenarioFile& file : files) {
    // Each file is also read with its own strategy and charge, so that a mistake in either is
    // reported.
    const harness::Value* written = file.root().find("strategy");
    Column own = column_for(written != nullptr ? *written : harness::flag_value("none", "compare"));
    own.config = chosen.front().config;
    grid.scenarios.push_back(file.read(changes_for(file, own, plan.overrides), warnings));
  }

  for (const ChargeKind charge : grid.charges) {
    for (std::size_t scenario = 0; scenario < files.size(); ++scenario) {
      for (std::size_t strategy = 0; strategy < chosen.size(); ++strategy) {
        ComparisonGrid::Cell& cell =
            grid.cells.emplace_back(ComparisonGrid::Cell{charge, scenario, strategy});
        cell.changes = changes_for(files[scenario], chosen[strategy], plan.overrides);
        cell.changes.push_back(setting("charge", harness::name_of(charge)));
      }
    }
  }
  return grid;
}

}  // namespace idemsim::studies

#include "studies/compare/grid.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::harness {
namespace {

Override setting(std::string_view name, std::string_view value) {
  return make_override(name, flag_value(std::string(value), "compare"));
}

struct Contender {
  std::string name;
  /// What to lay over a file to choose it.
  Override choice;
  /// Null for a handler in Lua.
  const strategies::BuiltIn* built_in = nullptr;
  const config::Import* config = nullptr;

  bool takes(std::string_view option) const {
    return built_in != nullptr && std::ranges::count(built_in->options, option) > 0;
  }
};

Contender contender(const Value& strategy) {
  Override choice = make_override("strategy", strategy);
  const std::string name = strategy_name(choice.value);
  if (choice.value.find("lua") != nullptr) return {name, std::move(choice)};
  return {name, setting("strategy", name), strategies::find(name)};
}

// Unless some are named: the files' own handlers, and every built-in strategy.
std::vector<Contender> contenders(std::span<const ScenarioFile> files, std::vector<Value> named) {
  if (named.empty()) {
    for (const ScenarioFile& file : files) {
      const Value* own = file.root().find("strategy");
      if (own != nullptr && own->find("lua") != nullptr) named.push_back(*own);
    }
    for (const auto& strategy : strategies::catalogue())
      named.push_back(flag_value(std::string(strategy.name), "compare"));
  }
  std::vector<Contender> all;
  for (const Value& strategy : named) {
    Contender next = contender(strategy);
    const auto is_next = [&next](const Contender& other) {
      return to_json(other.choice.value) == to_json(next.choice.value);
    };
    if (std::ranges::any_of(all, is_next)) continue;
    const std::string name = next.name;
    for (int copy = 2; std::ranges::count(all, next.name, &Contender::name) > 0; ++copy)
      next.name = fmt::format("{} ({})", name, copy);
    all.push_back(std::move(next));
  }
  return all;
}

std::vector<Contender> under_each(const std::vector<config::Import>& configs,
                                  const std::vector<Contender>& strategies) {
  std::vector<Contender> all;
  for (const Contender& strategy : strategies) {
    if (configs.empty()) all.push_back(strategy);
    for (const config::Import& config : configs) {
      all.emplace_back(strategy).config = &config;
      if (configs.size() > 1) all.back().name += " with " + config.path;
    }
  }
  return all;
}

// An option such as `ttl` goes to the strategies that have it.
std::vector<Override> changes_for(const ScenarioFile& file, const Contender& strategy,
                                  const std::vector<Override>& overrides) {
  std::vector<Override> changes;
  const Value* own = file.root().find("strategy");
  const bool is_own =
      own != nullptr && own->items.size() > 1 &&
      (strategy.built_in != nullptr
           ? own->find("lua") == nullptr && strategy.built_in->name == strategy_name(*own)
           : to_json(*own) == to_json(strategy.choice.value));

  std::ranges::copy_if(overrides, std::back_inserter(changes), [&](const Override& change) {
    if (change.section.empty()) return change.value.key != "charge";
    return change.section != "strategy" || strategy.takes(change.value.key);
  });
  if (strategy.config != nullptr) changes = strategy.config->under(file, changes);
  if (!is_own) changes.insert(changes.begin(), strategy.choice);
  return changes;
}

void check_overrides(const std::vector<Override>& overrides, const std::vector<Contender>& chosen) {
  std::vector<std::string_view> options;
  for (const Contender& strategy : chosen) {
    if (strategy.built_in == nullptr) continue;
    std::ranges::copy_if(
        strategy.built_in->options, std::back_inserter(options),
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

Comparison lay_out(std::span<const ScenarioFile> files, const ComparisonPlan& plan,
                   std::vector<std::string>& warnings) {
  const std::vector<Contender> named = contenders(files, plan.strategies);
  const std::vector<Contender> chosen = under_each(plan.configs, named);
  check_overrides(plan.overrides, chosen);

  Comparison comparison{.charges = {ChargeKind::gateway, ChargeKind::database}};
  for (const auto& [section, value] : plan.overrides) {
    if (section.empty() && value.key == "charge") {
      comparison.charges = {read_enum<ChargeKind>(value, "kind of charge")};
    }
  }
  for (const Contender& strategy : named) comparison.choices.push_back(strategy.choice.value);
  for (const Contender& strategy : chosen) {
    comparison.strategies.push_back(strategy.name);
    comparison.built_ins.push_back(strategy.built_in);
  }
  for (const ScenarioFile& file : files) {
    // With its own strategy and charge, so that a mistake in either is refused.
    const Value* written = file.root().find("strategy");
    Contender own = contender(written != nullptr ? *written : flag_value("none", "compare"));
    own.config = chosen.front().config;
    comparison.scenarios.push_back(file.read(changes_for(file, own, plan.overrides), warnings));
  }

  for (const ChargeKind charge : comparison.charges) {
    for (std::size_t scenario = 0; scenario < files.size(); ++scenario) {
      for (std::size_t strategy = 0; strategy < chosen.size(); ++strategy) {
        Cell& cell = comparison.cells.emplace_back(Cell{charge, scenario, strategy});
        cell.changes = changes_for(files[scenario], chosen[strategy], plan.overrides);
        cell.changes.push_back(setting("charge", name_of(charge)));
      }
    }
  }
  return comparison;
}

}  // namespace idemsim::harness

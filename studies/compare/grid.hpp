// The cells of a comparison: strategies against scenarios, under both kinds of charge.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import/import.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

struct ComparisonPlan {
  /// Names and Lua files. If empty, every built-in strategy and the files' own handlers. A file's
  /// own strategy keeps its options.
  std::vector<Value> strategies;
  /// With several, each strategy is played under each.
  std::vector<config::Import> configs;
  /// Setting `charge` narrows the comparison to that kind.
  std::vector<Override> overrides;
};

struct Cell {
  ChargeKind charge{};
  /// Places in the comparison's lists.
  std::size_t scenario = 0;
  std::size_t strategy = 0;
  /// What to lay over the scenario's file.
  std::vector<Override> changes;
};

struct Comparison {
  std::vector<ChargeKind> charges;
  /// Each under its own strategy.
  std::vector<Scenario> scenarios;
  std::vector<std::string> strategies;
  /// By strategy. Null for a handler in Lua.
  std::vector<const strategies::BuiltIn*> built_ins;
  /// As `ComparisonPlan::strategies`, to compare the same ones in another world.
  std::vector<Value> choices;
  /// By charge, then scenario, then strategy.
  std::vector<Cell> cells;
};

Comparison lay_out(std::span<const ScenarioFile> files, const ComparisonPlan& plan,
                   std::vector<std::string>& warnings);

}  // namespace idemsim::harness

// Decides which cells a comparison has: strategies against scenarios, under each kind of charge.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import/import.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::studies {

struct ComparisonPlan {
  /// Names of built-in strategies, and Lua files. If this is empty, every recipe, the shipped
  /// handlers and the files' own handlers are compared. A file's own strategy keeps its options.
  std::vector<harness::Value> strategies;
  /// If there are several, each strategy is run under each of them.
  std::vector<harness::config::Import> configs;
  /// Setting `charge` narrows the comparison to that kind of charge.
  std::vector<harness::Override> overrides;
};

struct ComparisonGrid {
  struct Cell {
    ChargeKind charge{};
    /// Indexes into `scenarios` and `strategies`.
    std::size_t scenario = 0;
    std::size_t strategy = 0;
    /// The overrides to apply to the scenario's file.
    std::vector<harness::Override> changes;
  };

  std::vector<ChargeKind> charges;
  /// Each scenario as it reads with its own strategy.
  std::vector<harness::Scenario> scenarios;
  std::vector<std::string> strategies;
  /// One for each of `strategies`.
  std::vector<std::string> descriptions;
  /// One for each of `strategies`. Null for a handler in Lua.
  std::vector<const strategies::BuiltIn*> built_ins;
  /// One for each of `strategies`: what was not understood in its configuration file.
  std::vector<std::vector<std::string>> not_understood;
  /// A value for `ComparisonPlan::strategies` that selects the same strategies in other scenarios.
  std::vector<harness::Value> choices;
  /// Ordered by charge, then scenario, then strategy.
  std::vector<Cell> cells;
};

ComparisonGrid lay_out(std::span<const harness::ScenarioFile> files, const ComparisonPlan& plan,
                       std::vector<std::string>& warnings);

}  // namespace idemsim::studies

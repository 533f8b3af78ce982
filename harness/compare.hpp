// Runs strategies against scenarios, under both kinds of charge.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import.hpp"
#include "harness/format/scenario_file.hpp"
#include "harness/result.hpp"

namespace idemsim::harness {

struct ComparisonPlan {
  /// Names and Lua files. If empty, every built-in strategy and the files' own handlers. A file's
  /// own strategy keeps its options.
  std::vector<Value> strategies;
  /// With several, each strategy is played under each.
  std::vector<config::Import> configs;
  /// Setting `charge` narrows the comparison to that kind.
  std::vector<Override> overrides;
  /// Counted up from each scenario's own seed.
  std::uint32_t seeds = 1;
  unsigned jobs = 1;
};

/// Over several seeds, the worst verdict and every violation.
struct Cell {
  ChargeKind charge{};
  /// Places in the comparison's lists.
  std::size_t scenario = 0;
  std::size_t strategy = 0;

  Verdict verdict = Verdict::safe;
  std::vector<Violation> violations;
  /// Whether a redelivery reached the strategy's guard.
  bool exercised = false;
  bool applicable = false;
  /// The first seed that gave the verdict, and that run's costs.
  std::uint64_t seed = 0;
  Metrics metrics;
  /// What to lay over the file to get that run.
  std::vector<Override> changes;
};

struct Comparison {
  std::vector<ChargeKind> charges;
  std::vector<std::string> scenarios;
  std::vector<std::string> strategies;
  std::uint32_t seeds = 1;
  std::vector<Cell> cells;

  const Cell& at(std::size_t charge, std::size_t scenario, std::size_t strategy) const {
    return cells[(charge * scenarios.size() + scenario) * strategies.size() + strategy];
  }
};

Comparison compare(std::span<const ScenarioFile> files, const ComparisonPlan& plan,
                   std::vector<std::string>& warnings);

}  // namespace idemsim::harness

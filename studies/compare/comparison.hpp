// The result of `idemsim compare`. It holds everything that any format of the report shows.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "studies/trials/trial.hpp"

namespace idemsim::studies {

struct ComparedScenario {
  std::string name;
  std::string description;
  /// How the consumer commits offsets, and what it does with a failing record.
  std::string client;
};

struct ComparedStrategy {
  std::string name;
  std::string description;
};

/// The faults that a built-in strategy is tested to survive, in words.
struct GuaranteeRow {
  std::string strategy;
  std::string charge;
  std::string no_double_charge;
  std::string no_lost_order;
  std::string no_stall;
  std::string within;
};

/// Describes a scenario with enough orders for rates and percentiles to mean something.
struct LoadScenario {
  std::string name;
  std::string about;
  /// Such as "5 seeds".
  std::string seeds;
  std::string latencies;
};

struct CostScenario : LoadScenario {
  /// An index into `Comparison::scenarios`, if the costs are those of a compared scenario.
  std::optional<std::size_t> compared;
};

struct OutageScenario : LoadScenario {
  /// When Redis is down.
  std::chrono::milliseconds from{};
  std::chrono::milliseconds to{};
};

/// Describes the sections that only the HTML report has.
struct ComparisonDetails {
  /// The longest fault in the crash-window maps, such as "10m".
  std::string window_bound;
  std::vector<GuaranteeRow> guarantees;
  std::string guarantees_assume;
  CostScenario cost_scenario;
  /// Empty unless a fail-fast or bypass strategy is compared.
  std::optional<OutageScenario> outage_scenario;
};

/// `name` is that of a shipped handler, or of a Lua file.
std::string_view description_of_a_handler(std::string_view name);

/// The parameters `charge`, `scenario` and `strategy` are indexes into the lists of those names.
struct Comparison {
  /// The version of idemsim that made it.
  std::string version;
  std::uint32_t seeds = 1;
  std::vector<ChargeKind> charges;
  std::vector<ComparedScenario> scenarios;
  std::vector<ComparedStrategy> strategies;
  /// What --set and --config have changed, each as KEY=VALUE.
  std::vector<std::string> changed_settings;
  std::optional<ComparisonDetails> details;

  /// Ordered by charge, then scenario, then strategy.
  std::vector<TrialResult> cells;
  /// These are filled only with `details`, and are ordered by charge and then strategy.
  std::vector<CrashWindowMap> windows;
  std::vector<TrialResult> costs;
  std::vector<TrialResult> outage;
  /// Empty in a result that was stored before reports ran `verify`.
  std::vector<VerifiedStrategy> verified;
  /// A stored result may have the shipped handlers with no column. Their costs are then here, one
  /// for each kind of charge, and their verdicts are at the end of `verified`.
  std::vector<TrialResult> shipped_costs;

  /// A strategy that `verify` has searched.
  struct Candidate {
    const VerifiedStrategy* verified;
    const TrialResult* costs;
    /// Empty if it has no column.
    std::optional<std::size_t> strategy;
  };

  void add(Section section, std::vector<TrialUnit> units);

  const TrialResult& cell(std::size_t charge, std::size_t scenario, std::size_t strategy) const;
  const CrashWindowMap& windows_of(std::size_t charge, std::size_t strategy) const;
  const TrialResult& costs_of(std::size_t charge, std::size_t strategy) const;
  /// In how many scenarios the strategy was safe.
  std::size_t safe_count(std::size_t charge, std::size_t strategy) const;
  /// The strategies that were safe in the most scenarios, and of those the ones that parked an
  /// order in the fewest. Empty if none was safe in any.
  std::vector<std::size_t> best_strategies(std::size_t charge) const;
  /// Those that pass come first, ordered by the money at risk, then by how many faults get an order
  /// parked, then by whether they need Redis, and last by their database operations and latency.
  std::vector<Candidate> candidates(std::size_t charge) const;
  /// An index into `cells`.
  std::optional<std::size_t> first_violated_cell() const;
};

}  // namespace idemsim::studies

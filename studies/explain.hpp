// Finds out, by playing variations, why an order went wrong and what would have saved it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"

namespace idemsim::harness {

/// One change to the strategy or the settings.
struct Remedy {
  enum class Effect : std::uint8_t {
    fixes,
    /// Nothing went wrong, but a step of the script never fired.
    sidesteps,
    unfinished,
    no_help,
  };

  /// Such as "strategy=inbox".
  std::string change;
  /// Everything that is laid over the file.
  std::vector<Override> overrides;
  Effect effect{};
  RunResult result;
  /// For one that fixes: every single fault, in a world with this order alone and no script.
  std::optional<SearchResult> search;
};

struct Explanation {
  Scenario scenario;
  /// Its focus is the order in question.
  RunResult result;
  /// What went wrong with that order, or with the run if no order shows it.
  std::vector<Violation> violations;
  /// By step: those of `violations` that remain without it. Empty if there are none to explain.
  std::vector<std::vector<Violation>> without_step;
  /// False if they all remain with no script at all.
  bool needs_a_fault = false;
  /// By effect, and the fixes by how little the search finds against them.
  std::vector<Remedy> remedies;
  SearchPlan plan;
};

/// `scenario` is what `file` reads as with `overrides`.
Explanation explain(const ScenarioFile& file, std::span<const Override> overrides,
                    Scenario scenario, std::optional<PaymentId> order, const SearchPlan& plan,
                    unsigned jobs);

}  // namespace idemsim::harness

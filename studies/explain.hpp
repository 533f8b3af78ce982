// Runs variations of a scenario, to find out why an order went wrong and what would have saved it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"
#include "studies/story.hpp"

namespace idemsim::studies {

/// One change to the strategy or the settings, or such a change together with unlimited retries.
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
  /// All the overrides for this run, the change included.
  std::vector<harness::Override> overrides;
  Effect effect{};
  harness::RunResult result;
  /// Only for a change that fixes the case: a search of every single fault, in a scenario that has
  /// this order alone and no script.
  std::optional<harness::SearchResult> search;

  bool sets_an_order_aside() const {
    return result.valid_orders_set_aside + result.count(harness::Fate::dead_lettered) > 0;
  }
};

struct Explanation {
  harness::Scenario scenario;
  /// `result.focus` is the order that is explained.
  harness::RunResult result;
  /// What went wrong with that order, or with the run if no order shows it.
  std::vector<Violation> violations;
  /// One sentence on how that came about.
  std::string cause;
  /// For each step of the script, the `violations` that remain when that step is left out. Empty if
  /// nothing went wrong.
  std::vector<std::vector<Violation>> without_step;
  /// False if all the violations also happen with an empty script.
  bool needs_a_fault = false;
  /// Sorted by effect. Among the fixes, the one with the fewest violations in its search is first,
  /// and of those the one that parks the fewest orders.
  std::vector<Remedy> remedies;
  harness::SearchPlan plan;
};

/// `scenario` is `file` read with `overrides`.
Explanation explain(const harness::ScenarioFile& file, std::span<const harness::Override> overrides,
                    harness::Scenario scenario, std::optional<PaymentId> order,
                    const harness::SearchPlan& plan, unsigned jobs);

/// The first of the explanation's fixes, in words. `source` is the scenario file's.
std::optional<CheckedFix> best_fix_of(const Explanation& explanation, const std::string& source);

/// The same from a quicker explanation, whose searches end at their first violation. It is empty
/// for a run so long that trying each change would take too much time.
std::optional<CheckedFix> quick_fix_for(const harness::ScenarioFile& file,
                                        std::span<const harness::Override> overrides,
                                        const harness::Scenario& scenario,
                                        const harness::RunResult& result);

/// The first change of settings with which the run is safe under the same strategy. Nothing is
/// searched.
std::optional<CheckedFix> settings_that_fix(const harness::ScenarioFile& file,
                                            std::span<const harness::Override> overrides,
                                            const harness::Scenario& scenario,
                                            const harness::RunResult& result);

}  // namespace idemsim::studies

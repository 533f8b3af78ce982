// Searches a scenario file for violations, and shrinks each one to a scenario file of its own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"
#include "harness/search/shrink.hpp"

namespace idemsim::studies {

struct Counterexample : harness::Failure {
  Violation violation{};
  /// How many faults it took on top of the scenario's own script.
  std::uint32_t faults = 0;
  /// The scenario file, which has been read back and played to the same violations.
  std::string text;
  /// The order whose story to tell, if that is not simply the first to show the violation.
  std::optional<PaymentId> order;
};

/// Everything that defines a search. A store keeps it, so that `merge` can finish the search.
struct SearchRequest {
  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::SearchPlan plan;
  /// As `Import::not_understood`.
  std::vector<std::string> not_understood;
};

struct Exploration {
  harness::Scenario world;
  harness::SearchPlan plan;
  harness::SearchResult search;
  Verdict verdict{};
  /// In order of violation.
  std::vector<Counterexample> counterexamples;
  std::vector<std::string> not_understood;

  /// As `RunResult::note_not_understood`.
  void note_not_understood(const std::vector<std::string>& parts) {
    not_understood = parts;
    if (!parts.empty() && verdict == Verdict::safe) verdict = Verdict::inconclusive;
  }

  /// Whether every script of up to `plan.max_faults` faults was run to its end.
  bool complete() const {
    return !plan.seeds && search.covered == plan.max_faults && search.coverage.unfinished == 0 &&
           search.coverage.not_fired == 0 && not_understood.empty();
  }
};

/// `world` is `file` read with `overrides`.
Exploration explore(const harness::ScenarioFile& file, std::span<const harness::Override> overrides,
                    harness::Scenario world, const harness::SearchPlan& plan,
                    const harness::SearchControl& control);

/// `failing` is `file` read with `overrides`, with any script that shows the violation. Shrinking
/// stops once `interrupted` returns true.
Counterexample counterexample_of(const harness::ScenarioFile& file,
                                 std::span<const harness::Override> overrides,
                                 const harness::Scenario& failing, Violation violation,
                                 const std::function<bool()>& interrupted = {});

/// Writes a failure of `file` out as a file of its own, and checks that this plays the same way.
Counterexample written_counterexample(const harness::ScenarioFile& file,
                                      std::span<const harness::Override> overrides,
                                      harness::Failure failure, Violation violation,
                                      harness::SimulatedExecutor& executor);

/// The counterexample's result, with the order that shows the violation as its focus.
harness::RunResult focused_result(const Counterexample& found);

/// The timeline of the order that shows the violation.
std::string timeline_of(const Counterexample& found);

}  // namespace idemsim::studies

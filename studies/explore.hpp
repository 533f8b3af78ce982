// A search of a scenario file, with each violation shrunk to a file of its own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/format/scenario/scenario_file.hpp"
#include "harness/search/search.hpp"
#include "harness/search/shrink.hpp"

namespace idemsim::harness {

struct Counterexample : Failure {
  Violation violation{};
  /// How many faults it took on top of the scenario's own script.
  std::uint32_t faults = 0;
  /// The scenario file, which has been read back and played to the same violations.
  std::string text;
};

struct Exploration {
  Scenario world;
  SearchPlan plan;
  SearchResult search;
  Verdict verdict{};
  /// In order of violation.
  std::vector<Counterexample> counterexamples;

  /// Whether the alphabet was covered up to the bound.
  bool complete() const {
    return !plan.seeds && search.covered == plan.max_faults && search.coverage.unfinished == 0 &&
           search.coverage.not_fired == 0;
  }
};

/// `world` is what `file` reads as with `overrides`.
Exploration explore(const ScenarioFile& file, std::span<const Override> overrides, Scenario world,
                    const SearchPlan& plan, const SearchControl& control);

/// `failing` is such a world, with any script that shows the violation.
Counterexample counterexample_of(const ScenarioFile& file, std::span<const Override> overrides,
                                 const Scenario& failing, Violation violation);

}  // namespace idemsim::harness

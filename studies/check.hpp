// Runs the expectations of scenario files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import/import.hpp"
#include "harness/format/scenario/expectation.hpp"
#include "harness/format/scenario/scenario_file.hpp"

namespace idemsim::studies {

/// One expectation, and the run that tested it.
struct Checked {
  std::string source;
  std::string strategy;
  /// The overrides that were applied to the file for this run.
  std::vector<harness::Override> changes;
  harness::Expectation expectation;
  harness::RunResult result;
  /// The service file, if the run was on a real service. `strategy` is then the service's name.
  std::string service;

  bool passed() const { return expectation.met_by(result); }
};

struct CheckPlan {
  /// If set, only the entries about this strategy are run. If a file has none, its entries about
  /// its own strategy are run with this strategy instead.
  std::optional<harness::Value> strategy;
  /// The imported configuration file, or null.
  const harness::config::Import* config = nullptr;
  /// An entry's own settings win over these.
  std::vector<harness::Override> overrides;
  unsigned jobs = 1;
};

/// Throws an InputError for a file that has no expectations.
std::vector<Checked> check(std::span<const harness::ScenarioFile> files, const CheckPlan& plan,
                           std::vector<std::string>& warnings);

}  // namespace idemsim::studies

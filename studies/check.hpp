// Runs the expectations of scenario files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import/import.hpp"
#include "harness/format/scenario/expectation.hpp"
#include "harness/format/scenario/scenario_file.hpp"

namespace idemsim::harness {

struct Checked {
  std::string source;
  std::string strategy;
  /// What was laid over the file for this run.
  std::vector<Override> changes;
  Expectation expectation;
  RunResult result;

  bool passed() const { return expectation.met_by(result); }
};

struct CheckPlan {
  /// With one, the entries about it are run, or else those about the file's own strategy with it in
  /// that one's place.
  std::optional<Value> strategy;
  /// May be null.
  const config::Import* config = nullptr;
  /// An entry's own settings win over these.
  std::vector<Override> overrides;
  unsigned jobs = 1;
};

/// Refuses a file that expects nothing.
std::vector<Checked> check(std::span<const ScenarioFile> files, const CheckPlan& plan,
                           std::vector<std::string>& warnings);

}  // namespace idemsim::harness

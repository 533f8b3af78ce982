// Runs the expectations of scenario files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/format/expectation.hpp"
#include "harness/format/scenario_file.hpp"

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

/// Refuses a file that expects nothing. An entry's own settings win over `overrides`.
std::vector<Checked> check(std::span<const ScenarioFile> files, std::span<const Override> overrides,
                           unsigned jobs, std::vector<std::string>& warnings);

}  // namespace idemsim::harness

// Runs one scenario with each value of one or two settings.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "studies/trials/trial.hpp"

namespace idemsim::studies {

struct Sweep {
  std::string scenario;
  std::string strategy;
  std::uint32_t seeds = 1;
  /// The one or two settings that are varied, and the values of each.
  std::vector<std::string> settings;
  std::vector<std::vector<std::string>> values;
  /// The settings that are the same at every point, each as KEY=VALUE.
  std::vector<std::string> changed_settings;
  /// One line of points along the first setting for each value of the second setting.
  std::vector<TrialResult> points;

  std::size_t line_length() const { return values.at(0).size(); }
  void add(Section section, std::vector<TrialUnit> units);
};

/// Each of the one or two elements of `varied` is KEY=V1,V2,... and wins over `overrides`.
Study<Sweep> sweep(const harness::ScenarioFile& file,
                   const std::vector<harness::Override>& overrides,
                   const std::vector<harness::Value>& varied, std::uint32_t seeds,
                   std::vector<std::string>& warnings);

}  // namespace idemsim::studies

// The results that a scenario file says it should give.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "harness/format/settings/overrides.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// What is left empty is not checked.
struct Expectation {
  /// Empty for the file's own strategy, which then keeps its options.
  std::optional<Value> strategy;
  std::vector<Override> settings;
  std::optional<Verdict> verdict;
  /// The exact set, in order.
  std::optional<std::vector<Violation>> violations;
  /// An empty fate stands for the total.
  std::vector<std::pair<std::optional<Fate>, std::uint32_t>> orders;
  int line = 0;

  bool met_by(const RunResult& result) const;
};

std::vector<Expectation> read_expectations(const Value& root);

}  // namespace idemsim::harness

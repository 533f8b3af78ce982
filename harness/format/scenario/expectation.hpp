// The results that a scenario file says it should give.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "harness/format/settings/overrides.hpp"
#include "harness/spec/result.hpp"

namespace idemsim::harness {

/// One expected result. A field that is empty is not checked.
struct Expectation {
  /// Empty for the file's own strategy, which then keeps its options.
  std::optional<Value> strategy;
  std::vector<Override> settings;
  std::optional<Verdict> verdict;
  /// The exact set of violations, sorted.
  std::optional<std::vector<Violation>> violations;
  /// The expected number of orders with each fate. An empty fate stands for all orders.
  std::vector<std::pair<std::optional<Fate>, std::uint32_t>> orders;
  int line = 0;

  bool met_by(const RunResult& result) const;
};

std::vector<Expectation> read_expectations(const Value& root);

}  // namespace idemsim::harness

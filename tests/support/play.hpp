// Whole runs for tests, from the text of a scenario.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::test {

using namespace std::chrono_literals;
using harness::Fate;
using Settings = std::initializer_list<std::string_view>;

struct Played : harness::RunResult {
  harness::Scenario scenario;
  std::vector<Trace::Entry> trace;

  /// "safe", "inconclusive", or the violations with spaces between them.
  std::string outcome() const;
  /// Each event as "actor text".
  std::vector<std::string> lines() const;
  /// When each of the lines that hold `words` happened.
  std::vector<Duration> times_of(std::string_view words) const;
  std::size_t times(std::string_view words) const { return times_of(words).size(); }
  /// In seconds, for the `nth` such line from 0. Throws if there is none.
  double when(std::string_view words, std::size_t nth = 0) const;
};

/// `members` are a scenario's, without the braces. Without a workload there is one order, "1", at
/// 1s. `settings` are as for --set, on top of a topic with one partition.
harness::Scenario scenario_from(std::string_view members, Settings settings = {});
Played play(harness::Scenario scenario);
Played play(std::string_view members, Settings settings = {});
Played play_built_in(const std::string& name, Settings settings = {});

/// `"workload": ...` with orders "1" to `count`, which one poll returns together at 1s.
std::string batch_of(int count);

}  // namespace idemsim::test

// Runs a whole scenario for a test, and keeps its result and its events.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "harness/engine/executor/simulated_executor.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/spec/names.hpp"
#include "tests/support/events.hpp"

namespace idemsim::test {

using namespace std::chrono_literals;
using harness::Fate;
using Settings = std::initializer_list<std::string_view>;

struct Played : harness::RunResult {
  harness::Scenario scenario;
  std::vector<Trace::Entry> trace;

  /// "safe", "inconclusive", or the violations with spaces between them.
  std::string outcome() const;

  /// All events of one type, to be filtered further.
  template <class Kind>
  Events<Kind> events() const {
    return {scenario, trace};
  }
  /// The commits that changed a partition's committed offset to `offset`.
  Events<event::OffsetCommitted> commits_of(std::int64_t offset) const {
    return events<event::OffsetCommitted>().with(&event::OffsetCommitted::to, Offset{offset});
  }
  /// The commits that moved a partition's committed offset backwards.
  Events<event::OffsetCommitted> backward_commits() const {
    return events<event::OffsetCommitted>().where(
        [](const event::OffsetCommitted& commit) { return commit.to < commit.from; });
  }
  /// The charges of an order that had already been charged.
  Events<event::Charged> repeated_charges() const {
    return events<event::Charged>().where(
        [](const event::Charged& charge) { return charge.nth > 1; });
  }
  /// The calls of onPartitionsRevoked.
  Events<event::Revoked> revocations() const {
    return events<event::Revoked>().with(&event::Revoked::lost, false);
  }
  /// The calls of onPartitionsLost.
  Events<event::Revoked> partition_losses() const {
    return events<event::Revoked>().with(&event::Revoked::lost, true);
  }

  /// The story of the run, with each event as "actor text". This and the next three functions are
  /// for tests of the wording. Other tests use `events`.
  std::vector<std::string> lines() const;
  /// The time of each line that contains `words`.
  std::vector<Duration> times_of(std::string_view words) const;
  std::size_t times(std::string_view words) const { return times_of(words).size(); }
  /// The time in seconds of the `nth` such line, counting from 0. Throws if there is none.
  double when(std::string_view words, std::size_t nth = 0) const;
};

/// `members` is the JSON of a scenario without its outer braces. If it has no workload, there is
/// one order, "1", at 1s. The topic has one partition. `settings` are applied last, like --set.
harness::Scenario scenario_from(std::string_view members, Settings settings = {});
Played play(harness::Scenario scenario);
Played play(std::string_view members, Settings settings = {});
Played play_built_in(const std::string& name, Settings settings = {});

/// `"workload": ...` with orders "1" to `count`, which one poll returns together at 1s.
std::string batch_of(int count);

}  // namespace idemsim::test

// RapidCheck generators and GoogleTest matchers. This header is the only part of idemsim that needs
// those libraries, so a test that includes it must link them.
//
//   RC_GTEST_PROP(Payments, SurviveCrashes, ()) {
//     const auto world = idemsim::Scenario::load("baseline").with_handler("mine", handle_payment);
//     idemsim::assert_that(*idemsim::gen::scenarios(world, {"crash,drop"}), idemsim::is_safe());
//   }
#pragma once

#include <algorithm>
#include <optional>
#include <ostream>
#include <sstream>
#include <string>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "idemsim/scenario.hpp"

namespace idemsim {

/// A GoogleTest matcher for a Scenario. A mismatch shows the shrunk scenario file and its story.
class ScenarioMatcher {
 public:
  using is_gtest_matcher = void;  // NOLINT(readability-identifier-naming): GoogleTest's name.

  /// The match fails on the violation `avoided` or, if that is empty, on any violation.
  ScenarioMatcher(std::optional<Violation> avoided, std::string description)
      : avoided_(avoided), description_(std::move(description)) {}

  // NOLINTBEGIN(readability-identifier-naming): GoogleTest's names.
  bool MatchAndExplain(const Scenario& scenario, std::ostream* out) const {
    const Report report = scenario.run();
    const auto shown = std::ranges::find_if(
        report.violations, [this](Violation each) { return avoided_.value_or(each) == each; });
    if (shown == report.violations.end() && !report.incomplete) return true;
    if (out == nullptr) return false;
    if (shown == report.violations.end()) {
      *out << "which proves nothing:\n" << scenario.story();
    } else {
      const Scenario smallest = scenario.shrunk(*shown);
      *out << "which shrinks to this scenario file:\n" << smallest << '\n' << smallest.story();
    }
    return false;
  }
  void DescribeTo(std::ostream* out) const { *out << "a scenario in which " << description_; }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "a scenario in which it is not so that " << description_;
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::optional<Violation> avoided_;
  std::string description_;
};

/// An inconclusive run matches none of these.
inline ScenarioMatcher is_safe() { return {std::nullopt, "nothing goes wrong"}; }
inline ScenarioMatcher charges_no_order_twice() {
  return {Violation::double_charge, "no order is charged twice"};
}
inline ScenarioMatcher loses_no_order() { return {Violation::lost_order, "no order is lost"}; }
inline ScenarioMatcher never_stalls() { return {Violation::stall, "the group does not stall"}; }

/// Use this in place of EXPECT_THAT inside a RapidCheck property. The property ends at its first
/// failure.
inline void assert_that(const Scenario& scenario, const ScenarioMatcher& matcher) {
  std::ostringstream explanation;
  explanation << "Expected ";
  matcher.DescribeTo(&explanation);
  explanation << ", but met one ";
  if (!matcher.MatchAndExplain(scenario, &explanation)) RC_FAIL(explanation.str());
}

/// These generators turn RapidCheck's shrinking off, because the matchers shrink a failing scenario
/// themselves by removing its steps and orders.
namespace gen {

/// Generates copies of `base` with 1 to 6 orders, 1 to 3 consumers and 1 to 3 partitions. `base`
/// must have no script.
inline rc::Gen<Scenario> worlds(const Scenario& base) {
  return rc::gen::noShrink(rc::gen::resize(
      rc::kNominalSize, rc::gen::exec([base] {
        const int orders = *rc::gen::inRange(1, 7);
        const char* rate = *rc::gen::element<const char*>("0.02", "1", "10", "1000000");
        const char* members = *rc::gen::element<const char*>("A", "A,B", "A,B,C");
        const int partitions = *rc::gen::inRange(1, 4);
        return base.with("workload.count", std::to_string(orders))
            .with("workload.rate", rate)
            .with("group.members", members)
            .with("topic.partitions", std::to_string(partitions));
      })));
}

/// Generates copies of `world` with a random seed, and random faults added to its own script.
inline rc::Gen<Scenario> faults_in(const Scenario& world, const Faults& faults = {}) {
  return rc::gen::noShrink(rc::gen::map(
      rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>()),
      [world, faults](std::uint32_t seed) { return world.with_random_faults(seed, faults); }));
}

/// Combines `worlds` and `faults_in`: both the size of the scenario and its faults are random.
inline rc::Gen<Scenario> scenarios(const Scenario& base, const Faults& faults = {}) {
  return rc::gen::noShrink(rc::gen::mapcat(
      worlds(base), [faults](const Scenario& world) { return faults_in(world, faults); }));
}

}  // namespace gen
}  // namespace idemsim

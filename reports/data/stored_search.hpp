// The JSON that a results store keeps for the work units of a search. Only the build that wrote a
// unit reads it again.
#pragma once

#include <utility>
#include <vector>

#include "harness/search/search_unit.hpp"
#include "reports/data/json_codec.hpp"

namespace idemsim::reports {

template <>
struct Fields<harness::Complexity> : EveryMember {};
template <>
struct Fields<harness::CrashWindow::Cell> : EveryMember {};
template <>
struct Fields<harness::SearchUnit::SingleFault> : EveryMember {};

template <>
struct Codec<Usage> {
  using Limits = std::vector<std::pair<Duration, Limit>>;

  static Json write(const Usage& usage) {
    const auto& [operations, limits] = usage;
    return Json::array({encode(operations), encode(Limits(limits.begin(), limits.end()))});
  }
  static Usage read(const Json& json) {
    Usage usage{.operations = decode<decltype(Usage::operations)>(json.at(0))};
    for (const auto& [length, limit] : decode<Limits>(json.at(1))) usage.note(limit, length);
    return usage;
  }
};

/// All but `simplest_failure`.
template <>
struct Fields<harness::Coverage> {
  static constexpr bool as_array = true;
  static void list(auto& field, auto& coverage) {
    auto& [runs, unfinished, not_fired, with_skips, merged, redeliveries, with_redelivery,
           with_parked, with_dead_letters, fired, own_steps_fired, own_script_had_effect,
           had_valid_order, usage, not_reproduced, simplest_failure] = coverage;
    for (auto* count : {&runs, &unfinished, &not_fired, &with_skips, &merged, &redeliveries,
                        &with_redelivery, &with_parked, &with_dead_letters})
      field("count", *count);
    field("fired", fired);
    field("own_steps_fired", own_steps_fired);
    field("own_script_had_effect", own_script_had_effect);
    field("had_valid_order", had_valid_order);
    field("usage", usage);
    field("not_reproduced", not_reproduced);
  }
};

/// Of a failing scenario, only the complexity is stored. The search plays the unit again if it
/// needs the scenario.
template <>
struct Codec<harness::SearchUnit> {
  static Json write(harness::SearchUnit unit) {
    for (const harness::ViolationInfo& info : harness::violation_table) {
      if (const auto& failing = unit.coverage.simplest_failure.at(index(info.violation)))
        unit.keep_unconfirmed(info.violation, complexity_of(*failing));
    }
    return {{"coverage", encode(unit.coverage)},
            {"single_faults", encode(unit.single_faults)},
            {"failures", encode(unit.unconfirmed_failures)}};
  }
  static harness::SearchUnit read(const Json& json) {
    harness::SearchUnit unit;
    FieldReader field(json);
    field("coverage", unit.coverage);
    field("single_faults", unit.single_faults);
    field("failures", unit.unconfirmed_failures);
    return unit;
  }
};

}  // namespace idemsim::reports

// Plans the trials of `idemsim compare`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/compare/comparison.hpp"
#include "studies/compare/grid.hpp"

namespace idemsim::studies {

/// `with_details` adds what only the HTML report shows: each cell's diagram, what `verify` finds,
/// the crash windows, the costs under load, and fail-fast against bypass.
Study<Comparison> compare(std::span<const harness::ScenarioFile> files, const ComparisonPlan& plan,
                          std::uint32_t seeds, bool with_details,
                          std::vector<std::string>& warnings);

/// Gives the first violated cell a diagram if it has none, because the text report shows it.
void add_first_failure_diagram(const Study<Comparison>& study, Comparison& comparison);

}  // namespace idemsim::studies

#pragma once

#include "studies/compare/grid.hpp"
#include "studies/trials/trial.hpp"

namespace idemsim::studies {

/// With `in_full`, it has all that the HTML report shows: each cell's story, the crash windows, the
/// costs under load, and fail-fast against bypass.
Study comparison(std::span<const harness::ScenarioFile> files, const harness::ComparisonPlan& plan,
                 std::uint32_t seeds, bool in_full, std::vector<std::string>& warnings);

/// The text report tells the first failure's story, even if no other cell has one.
void add_first_story(const Study& study, Json& document);

}  // namespace idemsim::studies

// The crash-window maps of the HTML report.
#pragma once

#include "reports/data/json_parts.hpp"
#include "studies/compare/comparison.hpp"

namespace idemsim::reports {

/// Adds the fault of each cell's run to `examples`, and the story of each violation to `stories`.
Json crash_windows_view(const studies::CrashWindowMap& map, Json& examples, Json& stories);
/// The columns of all the maps, each with its meaning.
Json faults_view(const studies::Comparison& comparison);
/// The settings that the maps were searched with. Empty unless they are the same for all.
std::string common_settings_of_maps(const studies::Comparison& comparison);

}  // namespace idemsim::reports

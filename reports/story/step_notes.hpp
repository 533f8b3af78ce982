// Says of the steps of a diagram which ones led to the violation, and how.
#pragma once

#include <optional>
#include <span>

#include "reports/story/diagram.hpp"

namespace idemsim::reports {

/// `entries` has the event behind each step, or null for a step that has none.
void add_notes(std::span<Diagram::Step> steps, std::span<const Trace::Entry* const> entries,
               const harness::Scenario& scenario, std::optional<Violation> violation);

}  // namespace idemsim::reports

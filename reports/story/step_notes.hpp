// Says of the steps of a diagram which ones led to the violation, and how.
#pragma once

#include <optional>
#include <span>

#include "reports/story/diagram.hpp"

namespace idemsim::reports {

/// `entries` has the event behind each step, or null for a step that has none.
void add_notes(std::span<Diagram::Step> steps, std::span<const Trace::Entry* const> entries,
               const harness::Scenario& scenario, std::optional<Violation> violation);

/// Gives the step of that call a note, and makes it the step that mattered. A request that is
/// merely repeated is left alone, since it matters more why it came again.
void mark_the_harmful_call(std::span<Diagram::Step> steps,
                           std::span<const Trace::Entry* const> entries,
                           const harness::HarmfulCall& harm);

}  // namespace idemsim::reports

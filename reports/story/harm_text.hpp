// Puts into words what a call did to bring a failure about.
#pragma once

#include <string>

#include "harness/spec/harmful_call.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::reports {

/// One or two sentences, which name the calls with their keys, values and lines.
std::string harm_text(const harness::Scenario& scenario, const harness::HarmfulCall& harm);
/// A short note for that call's step in a diagram.
std::string_view harm_note(harness::HarmfulCall::Kind kind);

}  // namespace idemsim::reports

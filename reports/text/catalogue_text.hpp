// The output of `idemsim list`: the built-in scenarios, strategies, guarantees and settings.
#pragma once

#include <span>
#include <string>

#include "harness/spec/scenario.hpp"
#include "strategies/catalogue/guarantees.hpp"

namespace idemsim::reports {

std::string scenarios_text(std::string_view heading, std::span<const harness::Scenario> scenarios);
std::string strategies_text();
std::string guarantees_text();
std::string settings_text();
std::string script_words_text();

}  // namespace idemsim::reports

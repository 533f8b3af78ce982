// What is built in, for `idemsim list`.
#pragma once

#include <span>
#include <string>

#include "harness/scenario.hpp"

namespace idemsim::reports {

std::string scenarios_text(std::span<const harness::Scenario> scenarios);
std::string strategies_text();
std::string settings_text();
std::string script_words_text();

}  // namespace idemsim::reports

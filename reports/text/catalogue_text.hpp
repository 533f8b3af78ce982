// What is built in, for `idemsim list`.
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

/// "all,-crash,-redis" as "all but crash, redis".
std::string survived_faults(std::string_view faults);
/// Empty if the guarantee has no time limit.
std::string_view horizon_of(const strategies::Guarantee& guarantee);

}  // namespace idemsim::reports

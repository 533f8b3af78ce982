// Puts script steps into words.
#pragma once

#include <cstdint>
#include <string>

#include "harness/spec/scenario.hpp"

namespace idemsim::reports {

/// What a step did when it fired, such as `crashes A after charge`. `target` names the consumer.
std::string narrate_step(const harness::Scenario& scenario, const harness::Step& step,
                         const std::string& target);
/// Such as `pause for 46s after charge of order 123`.
std::string summarise_step(const harness::Scenario& scenario, const harness::Step& step);
/// Such as `script[0] (line 9): crash after charge of order 123`.
std::string describe_step(const harness::Scenario& scenario, std::uint32_t place);

}  // namespace idemsim::reports

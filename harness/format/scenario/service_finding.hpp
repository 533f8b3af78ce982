// A finding from the search of a real service is a scenario file that names that service. Its
// strategy says nothing of the service's code, so a simulated run of it would say nothing either.
#pragma once

#include <optional>
#include <string>

#include "harness/format/json/value.hpp"
#include "idemsim/time.hpp"

namespace idemsim::harness {

/// Adds the "service" section to the text that `write_scenario` gave. `settle` is set if a replay
/// must wait longer than by default.
std::string with_its_service(std::string scenario_text, const std::string& service_file,
                             std::optional<Duration> settle);

/// The file's service.settle.
std::optional<Duration> settle_time_in(const Value& root);

/// If the file is such a finding, this throws an InputError with the commands that do play it.
void refuse_a_finding_of_a_service(const Value& root, const std::string& source);

}  // namespace idemsim::harness

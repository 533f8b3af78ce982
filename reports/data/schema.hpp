#pragma once

#include <string>

namespace idemsim::reports {

/// The JSON Schema of a scenario file, for editors. It has each word in its usual spelling, and
/// leaves ranges and the rules between settings to the reader.
std::string scenario_schema();

}  // namespace idemsim::reports

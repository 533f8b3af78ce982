// The keys that each action takes, and the errors that each operation can be failed with.
#pragma once

#include <string_view>
#include <vector>

#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

std::vector<std::string_view> keys_of(Action action);

/// In both lists the first is the default, and a retry can get past it.
std::vector<kafka::ErrorCode> kafka_errors(Operation operation);
std::vector<ErrorKind> handler_errors(Operation operation);
/// As `Step::error` holds it.
std::uint8_t default_error(Operation operation);
/// Of a `fail` step.
std::string_view error_name(const Step& step);

}  // namespace idemsim::harness

// The errors that a `fail` step can give each operation.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// For a call of a Kafka client. The first error is the default, and a retry can get past it.
std::vector<kafka::ErrorCode> kafka_errors(Operation operation);
/// The same for a call of the handler.
std::vector<ErrorKind> handler_errors(Operation operation);

/// The first error of the operation's list, as `Step::error` holds it.
std::uint8_t default_error(Operation operation);
/// The name of the error that a `fail` step gives.
std::string_view error_name(const Step& step);

}  // namespace idemsim::harness

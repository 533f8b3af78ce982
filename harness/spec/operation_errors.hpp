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

/// The errors that a search gives a call, as `Step::error` holds them, with the default first. They
/// are those that the real server can give there, whatever state it is in. An error that follows
/// from its state, such as a duplicate key, a decline or a 409, is left to the model.
std::vector<std::uint8_t> errors_to_search(Operation operation, sim::Phase phase,
                                           ChargeKind charge);

/// The first error of the operation's list, as `Step::error` holds it.
std::uint8_t default_error(Operation operation);
/// The name of the error that a `fail` step gives.
std::string_view error_name(const Step& step);

}  // namespace idemsim::harness

#include "harness/spec/operation_errors.hpp"

#include "harness/spec/names.hpp"

namespace idemsim::harness {

using kafka::ErrorCode;

std::vector<ErrorCode> kafka_errors(Operation operation) {
  const ErrorFamily family = info_of(operation).errors;
  if (family == ErrorFamily::fetch) return {ErrorCode::not_leader_or_follower};
  if (family == ErrorFamily::produce) {
    return {ErrorCode::not_enough_replicas, ErrorCode::not_leader_or_follower,
            ErrorCode::request_timed_out, ErrorCode::message_too_large};
  }
  std::vector errors{ErrorCode::coordinator_not_available, ErrorCode::not_coordinator,
                     ErrorCode::coordinator_load_in_progress, ErrorCode::request_timed_out};
  if (family == ErrorFamily::group_member) {
    errors.insert(errors.end(), {ErrorCode::rebalance_in_progress, ErrorCode::illegal_generation,
                                 ErrorCode::unknown_member_id});
  }
  return errors;
}

std::vector<ErrorKind> handler_errors(Operation operation) {
  const ErrorFamily family = info_of(operation).errors;
  if (family == ErrorFamily::redis)
    return {ErrorKind::unavailable, ErrorKind::read_only, ErrorKind::out_of_memory};
  std::vector errors{ErrorKind::unavailable, ErrorKind::read_only, ErrorKind::lock_timeout,
                     ErrorKind::statement_timeout, ErrorKind::deadlock};
  // A charge is a row in the database or a call to the gateway, and has the errors of both.
  if (family == ErrorFamily::charge)
    errors.insert(errors.end(), {ErrorKind::conflict, ErrorKind::server_error});
  return errors;
}

std::string_view error_name(const Step& step) {
  return is_handler_operation(step.when->operation) ? name_of(ErrorKind{step.error})
                                                    : name_of(kafka::ErrorCode{step.error});
}

std::uint8_t default_error(Operation operation) {
  return is_handler_operation(operation)
             ? static_cast<std::uint8_t>(handler_errors(operation).front())
             : static_cast<std::uint8_t>(kafka_errors(operation).front());
}

}  // namespace idemsim::harness

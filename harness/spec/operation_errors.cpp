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

namespace {

// Before a call, the server refuses it. After a call, the server has done the work and the caller
// is still told of an error, which few errors allow.
std::vector<ErrorKind> real_handler_errors(Operation operation, sim::Phase phase, Service service) {
  using enum ErrorKind;
  // A load balancer's 503 or the gateway's own 500 can come before or after the money has moved.
  if (service == Service::gateway) return {unavailable, server_error};
  // Only a failure on the way back, as in a proxy or a shutdown, hides a store's success.
  if (phase == sim::Phase::after) return {unavailable};
  if (service == Service::redis) {
    if (operation == Operation::redis_get) return {unavailable};
    // Redis accepts commands that take no memory even when it is full.
    if (operation == Operation::redis_del || operation == Operation::redis_expire ||
        operation == Operation::redis_eval)
      return {unavailable, read_only};
    return {unavailable, read_only, out_of_memory};
  }
  // COMMIT and ROLLBACK take no locks, and statement_timeout does not apply to them.
  if (operation == Operation::db_commit || operation == Operation::db_rollback)
    return {unavailable};
  // A SELECT takes no row lock, but it can time out behind a migration's lock on the table.
  if (operation == Operation::db_select || operation == Operation::db_replica_select)
    return {unavailable, lock_timeout, statement_timeout};
  return {unavailable, read_only, lock_timeout, statement_timeout, deadlock};
}

std::vector<ErrorCode> real_kafka_errors(Operation operation, sim::Phase phase) {
  std::vector<ErrorCode> errors = kafka_errors(operation);
  if (phase == sim::Phase::before) return errors;
  // A broker that has appended a record or an offset can still time out waiting for its replicas.
  std::erase_if(errors, [usual = errors.front()](ErrorCode error) {
    return error != usual && error != ErrorCode::request_timed_out;
  });
  return errors;
}

template <class Error>
std::vector<std::uint8_t> as_step_errors(const std::vector<Error>& errors) {
  std::vector<std::uint8_t> numbers;
  numbers.reserve(errors.size());
  for (const Error error : errors) numbers.push_back(static_cast<std::uint8_t>(error));
  return numbers;
}

}  // namespace

std::vector<std::uint8_t> errors_to_search(Operation operation, sim::Phase phase,
                                           ChargeKind charge) {
  if (!is_handler_operation(operation)) return as_step_errors(real_kafka_errors(operation, phase));
  return as_step_errors(real_handler_errors(operation, phase, service_of(operation, charge)));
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

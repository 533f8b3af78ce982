#include "harness/spec/step_words.hpp"

#include "harness/spec/names.hpp"

namespace idemsim::harness {

using kafka::ErrorCode;

std::vector<std::string_view> keys_of(Action action) {
  switch (action) {
    case Action::fail:
      return {"error"};
    case Action::delay:
      return {"for"};
    case Action::crash:
    case Action::vanish:
      return {"consumer", "restart_after"};
    case Action::pause:
      return {"consumer", "for"};
    case Action::start:
    case Action::stop:
      return {"consumer"};
    case Action::isolate:
      return {"consumer", "from", "for"};
    case Action::outage:
      return {"service", "mode", "for"};
    case Action::slow:
      return {"service", "latency", "for"};
    case Action::lose_data:
      return {"service", "last"};
    case Action::restart:
      return {"service", "halt", "for"};
    case Action::failover:
      return {"service", "last", "for"};
    case Action::crash_broker:
      return {"broker", "for"};
    case Action::deploy:
      return {"every", "grace", "restart_after"};
    case Action::rewind:
      return {"to"};
    case Action::resend:
      return {"order", "new_event_id"};
    default:
      return {};
  }
}

std::vector<ErrorCode> kafka_errors(Operation operation) {
  if (operation == Operation::fetch) return {ErrorCode::not_leader_or_follower};
  if (operation == Operation::produce || operation == Operation::dead_letter) {
    return {ErrorCode::not_enough_replicas, ErrorCode::not_leader_or_follower,
            ErrorCode::request_timed_out, ErrorCode::message_too_large};
  }
  std::vector errors{ErrorCode::coordinator_not_available, ErrorCode::not_coordinator,
                     ErrorCode::coordinator_load_in_progress, ErrorCode::request_timed_out};
  if (operation != Operation::offset_fetch) {
    errors.insert(errors.end(), {ErrorCode::rebalance_in_progress, ErrorCode::illegal_generation,
                                 ErrorCode::unknown_member_id});
  }
  return errors;
}

std::vector<ErrorKind> handler_errors(Operation operation) {
  if (operation <= Operation::redis_eval) {
    return {ErrorKind::unavailable, ErrorKind::read_only, ErrorKind::out_of_memory};
  }
  std::vector errors{ErrorKind::unavailable, ErrorKind::read_only, ErrorKind::lock_timeout,
                     ErrorKind::statement_timeout, ErrorKind::deadlock};
  if (operation == Operation::charge)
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

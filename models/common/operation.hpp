// The table of operations. An operation is a kind of call that a script can attach a fault to.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/index.hpp"
#include "base/table.hpp"
#include "idemsim/result.hpp"

namespace idemsim {

enum class Operation : std::uint8_t {
  produce,
  fetch,
  heartbeat,
  join,
  sync,
  leave,
  offset_fetch,
  offset_commit,
  dead_letter,
  redis_get,
  redis_set_nx,
  redis_set,
  redis_del,
  redis_eval,
  db_select,
  db_insert,
  db_update,
  db_commit,
  db_rollback,
  charge,
  park,
  http,
  publish,
  db_delete,
  db_select_for_update,
  redis_expire,
  redis_incr,
  gateway_find,
  refund,
  effect,
  txn_init,
  txn_offset_commit,
  txn_commit,
  txn_abort,
  db_replica_select,
};

/// Who makes a call.
enum class Caller : std::uint8_t {
  producer,      ///< The upstream service that sends the orders.
  kafka_client,  ///< A consumer's Kafka client, or the framework around it.
  handler,       ///< The strategy's own code.
};

/// Names the list of errors that a call can be failed with. The lists are in
/// harness/spec/operation_errors.cpp.
enum class ErrorFamily : std::uint8_t {
  produce,
  fetch,
  coordinator,
  group_member,
  redis,
  database,
  charge
};

struct OperationInfo {
  Operation operation{};
  /// As scenario files and results spell it.
  std::string_view name;
  Caller caller{};
  /// For a charge, this holds only if the charge is a call to the gateway; see `service_of`.
  Service service{};
  ErrorFamily errors{};
  /// The call carries or concerns orders, so that a trigger may name one.
  bool about_orders = false;
  /// A search adds faults before and after this call.
  bool searched = false;
  /// Few worlds have this call, so a search does not report that it never saw one.
  bool is_rare = false;
  /// A consumer makes this call even when it has nothing to do.
  bool is_routine = false;
  /// On real servers, a proxy can tell this call from the others of its server.
  bool is_known_to_proxies = true;
};

inline constexpr auto operations = [] {
  using enum Operation;
  const auto handler_call = [](Operation operation, std::string_view name, Service service,
                               ErrorFamily errors) {
    return OperationInfo{.operation = operation,
                         .name = name,
                         .caller = Caller::handler,
                         .service = service,
                         .errors = errors,
                         .about_orders = true,
                         .searched = true};
  };
  const auto simulated_call = [handler_call](auto... arguments) {
    OperationInfo info = handler_call(arguments...);
    info.is_known_to_proxies = false;
    return info;
  };
  const auto transaction_call = [](Operation operation, std::string_view name, bool in_one) {
    return OperationInfo{.operation = operation,
                         .name = name,
                         .caller = Caller::kafka_client,
                         .service = Service::kafka,
                         .errors = ErrorFamily::coordinator,
                         .about_orders = in_one,
                         .searched = in_one,
                         .is_rare = true};
  };
  return std::to_array<OperationInfo>({
      {.operation = produce,
       .name = "produce",
       .caller = Caller::producer,
       .service = Service::kafka,
       .errors = ErrorFamily::produce,
       .about_orders = true},
      {.operation = fetch,
       .name = "fetch",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::fetch,
       .about_orders = true,
       .searched = true,
       .is_routine = true},
      {.operation = heartbeat,
       .name = "heartbeat",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::group_member,
       .is_routine = true},
      {.operation = join,
       .name = "join",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::group_member,
       .searched = true,
       .is_routine = true},
      {.operation = sync,
       .name = "sync",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::group_member,
       .searched = true,
       .is_routine = true},
      {.operation = leave,
       .name = "leave",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::group_member,
       .is_routine = true},
      {.operation = offset_fetch,
       .name = "offset-fetch",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::coordinator,
       .is_routine = true},
      {.operation = offset_commit,
       .name = "offset-commit",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::group_member,
       .about_orders = true,
       .searched = true,
       .is_routine = true},
      {.operation = dead_letter,
       .name = "dead-letter",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::produce,
       .about_orders = true,
       .searched = true},
      handler_call(redis_get, "redis-get", Service::redis, ErrorFamily::redis),
      handler_call(redis_set_nx, "redis-set-nx", Service::redis, ErrorFamily::redis),
      handler_call(redis_set, "redis-set", Service::redis, ErrorFamily::redis),
      handler_call(redis_del, "redis-del", Service::redis, ErrorFamily::redis),
      handler_call(redis_eval, "redis-eval", Service::redis, ErrorFamily::redis),
      handler_call(db_select, "db-select", Service::database, ErrorFamily::database),
      handler_call(db_insert, "db-insert", Service::database, ErrorFamily::database),
      handler_call(db_update, "db-update", Service::database, ErrorFamily::database),
      handler_call(db_commit, "db-commit", Service::database, ErrorFamily::database),
      handler_call(db_rollback, "db-rollback", Service::database, ErrorFamily::database),
      handler_call(charge, "charge", Service::gateway, ErrorFamily::charge),
      handler_call(park, "park", Service::database, ErrorFamily::database),
      {.operation = http,
       .name = "http",
       .caller = Caller::handler,
       .service = Service::gateway,
       .errors = ErrorFamily::charge,
       .about_orders = true,
       .searched = true,
       .is_rare = true},
      {.operation = publish,
       .name = "publish",
       .caller = Caller::kafka_client,
       .service = Service::kafka,
       .errors = ErrorFamily::produce,
       .about_orders = true,
       .searched = true,
       .is_rare = true},
      simulated_call(db_delete, "db-delete", Service::database, ErrorFamily::database),
      simulated_call(db_select_for_update, "db-select-for-update", Service::database,
                     ErrorFamily::database),
      simulated_call(redis_expire, "redis-expire", Service::redis, ErrorFamily::redis),
      simulated_call(redis_incr, "redis-incr", Service::redis, ErrorFamily::redis),
      simulated_call(gateway_find, "gateway-find", Service::gateway, ErrorFamily::charge),
      simulated_call(refund, "refund", Service::gateway, ErrorFamily::charge),
      simulated_call(effect, "effect", Service::gateway, ErrorFamily::charge),
      transaction_call(txn_init, "txn-init", false),
      transaction_call(txn_offset_commit, "txn-offset-commit", true),
      transaction_call(txn_commit, "txn-commit", true),
      transaction_call(txn_abort, "txn-abort", true),
      {.operation = db_replica_select,
       .name = "db-replica-select",
       .caller = Caller::handler,
       .service = Service::database,
       .errors = ErrorFamily::database,
       .about_orders = true,
       .searched = true,
       .is_rare = true,
       .is_known_to_proxies = false},
  });
}();
static_assert(is_in_enum_order(operations, &OperationInfo::operation));

inline constexpr std::size_t operation_count = operations.size();

constexpr const OperationInfo& info_of(Operation operation) {
  return operations.at(index(operation));
}

/// Whether a strategy makes this call, as opposed to a Kafka client.
constexpr bool is_handler_operation(Operation operation) {
  return info_of(operation).caller == Caller::handler;
}

enum class ChargeKind : std::uint8_t {
  gateway,   ///< An external call, which no rollback undoes.
  database,  ///< A row in the consumer's own database, which counts once committed.
  none,      ///< There is no charge to judge, only effects and invariants.
};

/// The service that answers the call.
constexpr Service service_of(Operation operation, ChargeKind charge) {
  if (operation == Operation::charge && charge == ChargeKind::database) return Service::database;
  return info_of(operation).service;
}

}  // namespace idemsim

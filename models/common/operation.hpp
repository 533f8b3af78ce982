// The calls that a script can attach a fault to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/index.hpp"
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
};

inline constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::charge) + 1;

/// Whether a strategy makes this call, as opposed to a Kafka client.
constexpr bool is_handler_operation(Operation operation) {
  return operation >= Operation::redis_get;
}

enum class ChargeKind : std::uint8_t {
  gateway,   ///< An external call, which no rollback undoes.
  database,  ///< A row in the consumer's own database, which counts once committed.
};

constexpr Service service_of(Operation operation, ChargeKind charge) {
  if (!is_handler_operation(operation)) return Service::kafka;
  if (operation <= Operation::redis_eval) return Service::redis;
  const bool external = operation == Operation::charge && charge == ChargeKind::gateway;
  return external ? Service::gateway : Service::database;
}

}  // namespace idemsim

// One call of the service, as a proxy has understood it.
#pragma once

#include <string>
#include <vector>

#include "base/text.hpp"
#include "live/traffic/call_log.hpp"
#include "models/common/operation.hpp"
#include "models/common/workload.hpp"

namespace idemsim::live {

/// What a call shows of the way in which the service guards against a repeat or a loss.
struct CallDetails {
  /// Its table, collection, Redis key or topic. For an HTTP request or a mail that is an effect,
  /// the effect's name.
  std::string target;
  std::string idempotency_key;
  /// For a record, the producer's setting, in which -1 stands for all.
  int acks = -1;
};

struct Call {
  Operation operation{};
  std::vector<PaymentId> orders;
  /// The call in the service's own words: its SQL, its Redis command or its URL. It is empty for
  /// the calls that a Kafka consumer makes by itself.
  std::string text;
  /// The same for every call that comes from one place in the service, whatever its order.
  std::uint64_t place = 0;
  /// Which statement or command of its request it is, counted from 0.
  std::size_t part = 0;
  /// It repeats a call that the server could not run, and which has already passed its `before`.
  bool is_a_second_try = false;
  /// Its entry in the CallLog.
  CallKey key = 0;
  /// A relay or a scheduled job makes it. It has an order only once its reply has shown one.
  bool is_a_jobs = false;
  /// The server has handled it, in an SQL transaction that is still open.
  bool is_uncommitted = false;
  CallDetails details;
};

/// Whether the call may change what a store or the gateway holds.
constexpr bool is_a_write(Operation operation) {
  return is_handler_operation(operation) && operation != Operation::redis_get &&
         operation != Operation::db_select && operation != Operation::db_commit &&
         operation != Operation::db_rollback;
}

constexpr bool commits_offsets(Operation operation) {
  return operation == Operation::offset_commit || operation == Operation::txn_commit;
}

/// Such as "sends a record to the topic receipts".
std::string send_text(std::string_view topic);
/// The story's line for a record that is sent with acks=0.
std::string unanswered_send_text(std::string_view topic);

/// Replaces each word that could be an id, a time or a hash with "#".
std::string without_ids(std::string_view text);

}  // namespace idemsim::live

#pragma once

#include <cstdint>
#include <string>

#include "idemsim/row.hpp"

namespace idemsim {

enum class Cents : std::int64_t {};
enum class Partition : std::int32_t {};
enum class Offset : std::int64_t {};

/// Identifies a payment in the simulator's ledger, which counts the charges. A real consumer has no
/// such id, so a handler must not use it as a deduplication key.
enum class PaymentId : std::uint32_t {};

/// One Kafka record, as a listener receives it.
struct Record {
  std::string order_id;
  std::string event_id;
  Cents amount{};
  Partition partition{};
  Offset offset{};
  PaymentId payment{};
  /// The Kafka record's key. For a row that a relay reads, it is the row's key.
  std::string key;
  /// Differs between two payments for one order, and stays the same when one is sent again.
  std::string payment_id;
  /// It is empty if the record does not come from a topic, as in a background job.
  std::string topic;
  /// "payment", unless the workload gives another type, such as "cancellation".
  std::string type = "payment";
  /// Spring's delivery attempt, from 1. Unless it comes from a retry topic's header, it is counted
  /// in memory, and starts again after a restart or on another consumer.
  std::uint32_t attempt = 1;
  /// Your own fields of the message, and its headers.
  Row value;
  Row headers;
};

}  // namespace idemsim

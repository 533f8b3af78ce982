#pragma once

#include <cstdint>
#include <string>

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
};

}  // namespace idemsim

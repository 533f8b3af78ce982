#pragma once

#include <cstdint>
#include <string>

namespace idemsim {

enum class Cents : std::int64_t {};
enum class Partition : std::int32_t {};
enum class Offset : std::int64_t {};

/// The payment that a charge is booked against. A real consumer has nothing like it, so a
/// strategy must not use it as a key.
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

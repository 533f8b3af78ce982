// The options of the built-in strategies, and the deduplication key that they select.
#pragma once

#include <cstdint>
#include <string>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim::strategies {

/// The part of a record that a recipe uses as its deduplication key.
enum class KeyKind : std::uint8_t { order_id, event_id, offset };

/// Common ways in which Spring and JPA code departs from what db-unique-key intends.
enum class Pitfall : std::uint8_t {
  none,
  rollback_only,
  merge,
  deferred_insert,
  check_then_insert
};

/// Every option of every recipe. The catalogue says which of them each one reads.
struct Options {
  KeyKind key = KeyKind::order_id;
  Duration ttl = std::chrono::hours(24);
  Duration retry_after = std::chrono::seconds(1);
  Duration lock_timeout = std::chrono::seconds(5);
  Duration idle_timeout = std::chrono::seconds(60);
  /// The scenario sets this to 90% of the gateway's key retention, unless it is given.
  Duration park_after{};
  Duration lease = std::chrono::seconds(30);
  Duration redis_timeout = std::chrono::milliseconds(100);
  Pitfall pitfall = Pitfall::none;
  /// Makes a recipe that has no Idempotency-Key send its own key as one.
  bool gateway_key = false;
  /// The scenario sets this from its kind of charge.
  bool charges_a_row = false;
};

inline std::string key_of(const Record& record, const Options& options) {
  if (options.key == KeyKind::order_id) return record.order_id;
  if (options.key == KeyKind::event_id) return record.event_id;
  return std::to_string(static_cast<std::int32_t>(record.partition))
      .append("@")
      .append(std::to_string(static_cast<std::int64_t>(record.offset)));
}

inline std::string gateway_key_of(const Record& record, const Options& options) {
  return options.gateway_key ? key_of(record, options) : std::string();
}

}  // namespace idemsim::strategies

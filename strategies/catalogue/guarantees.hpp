// The faults that each built-in strategy survives. The property tests, the manual and `idemsim
// list` all read this one table.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace idemsim::strategies {

/// The guarantee holds only if an order's last delivery comes within this time of its first: the
/// Redis key's TTL, or the time for which the gateway remembers an idempotency key.
enum class TimeLimit : std::uint8_t { none, ttl, key_retention };

/// Each set of faults is written as for `explore --faults`. No combination of the faults in a set
/// causes the violation. If any other kind of fault is added, some combination does.
struct Guarantee {
  std::string_view strategy;
  std::string_view charge;
  TimeLimit time_limit;
  std::string_view no_double_charge;
  std::string_view no_lost_order;
  std::string_view no_stall = "all";
  /// The strategy retries a declined card for ever, which is a stall with no fault at all.
  bool stalls_on_a_declined_card = false;
};

/// What every guarantee assumes. The scenario `baseline` meets these assumptions.
inline constexpr std::string_view common_assumptions =
    "the strategy's default options; Spring's batch ack mode; unlimited retries; "
    "auto.offset.reset=earliest; a timeout on "
    "every call; one payment for each order id; batches that take under 10s to process when there "
    "is no fault; faults that eventually end; offset resets that only move backwards; and neither "
    "of two settings with which every strategy can stall: a deserializer that throws inside "
    "poll(), "
    "and static membership with the cooperative-sticky assignor";

/// In the catalogue's order, with a gateway charge and then with a database charge.
std::span<const Guarantee> guarantees();

}  // namespace idemsim::strategies

// What each built-in strategy survives. The property tests, the manual and `idemsim list` all read
// this one declaration.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace idemsim::strategies {

/// What must not run out between an order's first delivery and its last.
enum class TimeLimit : std::uint8_t { none, ttl, key_retention };

/// Each set of faults is written as for `explore --faults`. No mix of its faults brings the
/// violation about, and with any one more kind some mix does.
struct Guarantee {
  std::string_view strategy;
  std::string_view charge;
  TimeLimit time_limit;
  std::string_view no_double_charge;
  std::string_view no_lost_order;
  std::string_view no_stall = "all";
};

/// What every guarantee takes for granted. The scenario `baseline` is such a world.
inline constexpr std::string_view common_assumptions =
    "the strategy's default options; Spring's batch ack mode; unlimited retries; a timeout on "
    "every call; one payment for each order id; batches that take under 10s to process when there "
    "is no fault; "
    "faults that eventually end; offset resets that only move backwards";

/// In the catalogue's order, with a gateway charge and then with a database charge.
std::span<const Guarantee> guarantees();

}  // namespace idemsim::strategies

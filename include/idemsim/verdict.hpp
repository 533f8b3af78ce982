#pragma once

#include <cstdint>

namespace idemsim {

/// The verdicts are ordered from best to worst.
enum class Verdict : std::uint8_t { safe, inconclusive, violated };

enum class Violation : std::uint8_t {
  double_charge,     ///< The ledger holds a charge or a refund too many for one payment.
  lost_order,        ///< A valid order was never charged, and will not be delivered again.
  stall,             ///< The group had not finished its work by the scenario's deadline.
  rejected_order,    ///< A valid order was parked or dead-lettered although no fault fired.
  repeated_effect,   ///< An effect other than the charge, such as a receipt, happened too often.
  missing_effect,    ///< Such an effect never happened, and the order will not be delivered again.
  broken_invariant,  ///< One of the handler's own invariants did not hold when the run had ended.
  lua_error,  ///< After a fault, a handler in Lua ran into a bug of its own, such as indexing nil.
};

}  // namespace idemsim

#pragma once

#include <cstdint>

namespace idemsim {

/// From best to worst.
enum class Verdict : std::uint8_t { safe, inconclusive, violated };

enum class Violation : std::uint8_t {
  double_charge,   ///< The ledger holds two or more charges for one payment.
  lost_order,      ///< A valid order was passed over, and nothing will bring it back.
  stall,           ///< The run reached its deadline.
  rejected_order,  ///< A valid order was parked or dead-lettered although no fault fired.
};

}  // namespace idemsim

// The table of violations. Each has a checker in harness/engine/judge/, which decides whether a run
// shows it.
#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "base/table.hpp"
#include "idemsim/verdict.hpp"

namespace idemsim::harness {

using idemsim::Verdict;
using idemsim::Violation;

struct ViolationInfo {
  Violation violation{};
  /// As scenario files and results spell it.
  std::string_view name;
  /// Three letters for a cell of the comparison table, and what its legend says they mean.
  std::string_view code;
  std::string_view meaning;
};

inline constexpr auto violation_table = std::to_array<ViolationInfo>({
    {.violation = Violation::double_charge,
     .name = "double-charge",
     .code = "DBL",
     .meaning = "charged twice"},
    {.violation = Violation::lost_order, .name = "lost-order", .code = "LST", .meaning = "lost"},
    {.violation = Violation::stall, .name = "stall", .code = "STL", .meaning = "stalled"},
    {.violation = Violation::rejected_order,
     .name = "rejected-order",
     .code = "REJ",
     .meaning = "a valid order parked or dead-lettered with no fault"},
    {.violation = Violation::repeated_effect,
     .name = "repeated-effect",
     .code = "REP",
     .meaning = "an effect happened too often"},
    {.violation = Violation::missing_effect,
     .name = "missing-effect",
     .code = "MIS",
     .meaning = "an effect never happened"},
    {.violation = Violation::broken_invariant,
     .name = "broken-invariant",
     .code = "INV",
     .meaning = "one of the handler's invariants did not hold"},
    {.violation = Violation::lua_error,
     .name = "lua-error",
     .code = "LUA",
     .meaning = "a fault led the handler to a bug in its Lua"},
});
static_assert(is_in_enum_order(violation_table, &ViolationInfo::violation));

inline constexpr std::size_t violation_count = violation_table.size();

/// Indexed by violation.
using ViolationSet = std::bitset<violation_count>;

}  // namespace idemsim::harness

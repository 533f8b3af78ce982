#pragma once

#include <stdexcept>

namespace idemsim {

/// Checks one of idemsim's own invariants, in release builds too. A failure is a bug in idemsim.
/// A double charge by the strategy under test is a result, and is never reported this way.
inline void require(bool holds, const char* invariant) {
  if (!holds) [[unlikely]] {
    throw std::logic_error(invariant);
  }
}

/// Follows a `switch` that returns for every enumerator. Such a switch has no `default:`, so that
/// the compiler points to it when the enum gains a value.
[[noreturn]] inline void unknown_enumerator() {
  throw std::logic_error("an enum holds a value that is none of its enumerators");
}

}  // namespace idemsim

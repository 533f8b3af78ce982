#pragma once

#include <stdexcept>

namespace idemsim {

/// Checks one of our own invariants, in release builds too. A strategy's violation is data and
/// never comes this way.
inline void require(bool holds, const char* invariant) {
  if (!holds) [[unlikely]] {
    throw std::logic_error(invariant);
  }
}

}  // namespace idemsim

#pragma once

#include <cstddef>

namespace idemsim {

/// The position of an id or an enumerator in the table or vector that it indexes.
template <class Id>
constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

}  // namespace idemsim

// Helpers for the constant tables that describe an enum, with one row for each enumerator.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>

#include "base/index.hpp"

namespace idemsim {

/// Whether each row stands at the position of the enumerator that it describes.
template <class Row, std::size_t size, class Enum>
constexpr bool is_in_enum_order(const std::array<Row, size>& rows, Enum Row::* described) {
  for (std::size_t position = 0; position < size; ++position) {
    if (index(rows[position].*described) != position) return false;
  }
  return true;
}

/// One column of a table, such as its names.
template <class Row, std::size_t size, class Value>
constexpr std::array<Value, size> column_of(const std::array<Row, size>& rows,
                                            Value Row::* column) {
  std::array<Value, size> values{};
  for (std::size_t position = 0; position < size; ++position)
    values[position] = rows[position].*column;
  return values;
}

/// A set of enumerators that can stand in a constant table. The enum has at most 32 of them.
template <class Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) bits_ |= 1U << index(member);
  }

  constexpr bool contains(Enum member) const { return (bits_ >> index(member) & 1U) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

 private:
  unsigned bits_ = 0;
};

}  // namespace idemsim

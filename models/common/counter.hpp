// Redis and the database both store a counter as text, and count in 64 bits.
#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace idemsim {

/// Returns nothing unless the text is a whole number in its plain form, so not "+1" or "01".
inline std::optional<std::int64_t> whole_number_in(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return std::to_string(number) == text ? std::optional(number) : std::nullopt;
}

/// Returns nothing if the text is no whole number, or if the sum would overflow.
inline std::optional<std::string> increased(std::string_view text, std::int64_t amount) {
  const std::optional<std::int64_t> number = whole_number_in(text);
  std::int64_t sum = 0;
  if (!number || __builtin_add_overflow(*number, amount, &sum)) return std::nullopt;
  return std::to_string(sum);
}

}  // namespace idemsim

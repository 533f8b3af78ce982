// Spring Boot's relaxed binding: the spellings that it takes for one name or one value.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "idemsim/time.hpp"

namespace idemsim::harness::config {

/// Its letters and digits alone, in lower case.
std::string letters_of(std::string_view text);

/// Equal for the spellings of a key that Boot takes as one.
std::string canonical_key(std::string_view key);

/// What follows `prefix` in `key`, as a map of Kafka's properties would hold it: spelt as it was
/// written, but with dots for brackets. Empty if `key` is not below `prefix`.
std::optional<std::string> key_below(std::string_view prefix, std::string_view key);

/// Reads "1S", "500ms", "PT3S" or a number of milliseconds. Empty if it is none of them.
std::optional<Duration> parse_boot_duration(std::string_view text);

}  // namespace idemsim::harness::config

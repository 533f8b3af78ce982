// Spring Boot's relaxed binding, under which max-poll-records and maxPollRecords are the same key.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "idemsim/time.hpp"

namespace idemsim::harness::config {

/// Returns only the letters and digits of `text`, in lower case.
std::string letters_of(std::string_view text);

/// Returns the same text for all spellings that Spring Boot treats as one key.
std::string canonical_key(std::string_view key);

/// Returns the part of `key` after `prefix`, or nothing if the key is not under that prefix. The
/// part keeps its spelling, as in a map of Kafka properties, but brackets become dots.
std::optional<std::string> key_below(std::string_view prefix, std::string_view key);

/// Whether `key` is `name`, or an item of the list with that name.
bool is_key_or_item(std::string_view name, std::string_view key);

/// Whether two texts spell one value, as FALSE and false do, or 5s and 5000.
bool is_the_same_value(std::string_view one, std::string_view other);

/// Reads "1S", "500ms", "PT3S" or a number of milliseconds. Empty if it is none of them.
std::optional<Duration> parse_boot_duration(std::string_view text);

}  // namespace idemsim::harness::config

// A field of a payload is held as text, but JSON and Lua tell the number 12 from the string "12".
// As in a spreadsheet, such a string is held with a quote in front.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "idemsim/handler_set.hpp"

namespace idemsim::strategies {

/// How a field holds this string.
std::string field_for_string(std::string_view text);
/// The string that a field holds. It is empty if the field is a number or a boolean.
std::optional<std::string_view> string_in_field(std::string_view field);

/// The values to try for a field, with its default first. Of a wide range, these are the ends, the
/// middle, and whatever is next to one of the handler's own `numbers`.
std::vector<std::string> values_to_try(const HandlerSet::PayloadField& field,
                                       const std::set<std::int64_t>& numbers);

}  // namespace idemsim::strategies

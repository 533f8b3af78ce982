// Placeholders such as {order_id} in the texts of a service file.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::live {

/// Those that records, queries and replies can hold.
inline constexpr auto order_placeholders =
    harness::spellings("order_id", "order_uuid", "order_number", "order_object_id", "event_id",
                       "event_uuid", "amount");

using Placeholders = std::map<std::string, std::string, std::less<>>;

/// A placeholder is a name of letters and underscores in braces. "${name}" is none, since shells
/// and Spring use that form, and "{{name}" stands for the text "{name}".
std::vector<std::string> placeholders_in(std::string_view text);

/// Leaves a placeholder as it is if `values` lacks it.
std::string filled(std::string_view text, const Placeholders& values);

/// A string gives its own text, and any other value gives JSON. Inside that JSON, a string that is
/// just {amount} or {order_number} becomes a number.
std::string rendered(const harness::Value& value, const Placeholders& values);

}  // namespace idemsim::live

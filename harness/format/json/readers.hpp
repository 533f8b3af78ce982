// Typed readings of a Value. Each throws an InputError that says what it wanted. A number or a
// boolean may also be given as a string, as Kafka's own configuration has them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness {

using Words = std::span<const std::string_view>;

/// `unknown key "x"; did you mean "y"?`, or the choices if none is near.
std::string unknown(std::string_view what, std::string_view given, Words choices);

void require_object(const Value& value);
/// An object with none but these keys.
void require_keys(const Value& value, Words keys);
const Value& required(const Value& object, std::string_view key);
/// An array's items. A string counts as a list with commas between its items.
std::vector<Value> read_list(const Value& value);

std::string read_text(const Value& value);
/// Text that is not empty, or a whole number as text.
std::string read_name(const Value& value);
bool read_bool(const Value& value);
std::int64_t read_integer(const Value& value, std::int64_t least, std::int64_t most);
int read_count(const Value& value, int least = 1);
/// A count, or empty for `word`.
std::optional<int> read_count_or(const Value& value, std::string_view word, int least = 1);
double read_real(const Value& value, double least, double most);

Duration read_duration(const Value& value, Duration least = {});
/// A duration, or a number of milliseconds.
Duration read_milliseconds(const Value& value, Duration least = {});
/// A duration above zero, or "none".
Timeout read_timeout(const Value& value);
sim::Latency read_latency(const Value& value);

/// Case does not matter, and an underscore may stand for a hyphen.
bool is_word(const Value& value, std::string_view word);
std::size_t read_choice(const Value& value, std::string_view what, Words choices);

template <class Enum>
Enum read_enum(const Value& value, std::string_view what) {
  return static_cast<Enum>(read_choice(value, what, names<Enum>));
}

/// Refuses words that the format has a place for, but that no model stands behind.
void refuse_unmodelled(const Value& value, Words words);

}  // namespace idemsim::harness

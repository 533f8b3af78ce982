// Functions that read a Value as one type. Each throws an InputError that says what was expected. A
// number or a boolean may also be given as a string, as in Kafka's own configuration.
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

/// Returns a message such as `unknown key "x"; did you mean "y"?`. If no choice is similar, the
/// message lists the choices.
std::string unknown(std::string_view what, std::string_view given, Words choices);

void require_object(const Value& value);
/// Requires an object whose keys are all among `keys`.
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
/// Reads a count, or returns nothing if the value is `word`, such as "unlimited".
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

/// Refuses each of `words`, which are valid in the real system but are not simulated.
void refuse_unmodelled(const Value& value, Words words);

}  // namespace idemsim::harness

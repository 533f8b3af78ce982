#include "strategies/catalogue/payload.hpp"

#include <algorithm>
#include <numeric>

namespace idemsim::strategies {
namespace {

/// A number is written as in JSON, so that "007" and "1." are strings.
bool is_a_number_or_a_boolean(std::string_view text) {
  if (text == "true" || text == "false") return true;
  const auto skip_one_of = [&](std::string_view characters) {
    const bool there = text.find_first_of(characters) == 0;
    if (there) text.remove_prefix(1);
    return there;
  };
  const auto skip_digits = [&] {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(digits);
    return digits > 0;
  };
  skip_one_of("-");
  if (!skip_one_of("0") && !skip_digits()) return false;
  if (skip_one_of(".") && !skip_digits()) return false;
  if (skip_one_of("eE")) {
    skip_one_of("+-");
    if (!skip_digits()) return false;
  }
  return text.empty();
}

bool needs_a_quote(std::string_view text) {
  while (text.starts_with('\'')) text.remove_prefix(1);
  return is_a_number_or_a_boolean(text);
}

}  // namespace

std::string field_for_string(std::string_view text) {
  return std::string(needs_a_quote(text) ? "'" : "").append(text);
}

std::optional<std::string_view> string_in_field(std::string_view field) {
  if (!needs_a_quote(field)) return field;
  return field.starts_with('\'') ? std::optional(field.substr(1)) : std::nullopt;
}

std::vector<std::string> values_to_try(const HandlerSet::PayloadField& field,
                                       const std::set<std::int64_t>& numbers) {
  if (!field.values.empty()) return field.values;
  std::set<std::int64_t> chosen;
  const auto add_with_its_neighbours = [&](std::int64_t number) {
    if (number < field.min || number > field.max) return;
    chosen.insert({number > field.min ? number - 1 : number, number,
                   number < field.max ? number + 1 : number});
  };
  for (const std::int64_t number : {field.min, std::midpoint(field.min, field.max), field.max})
    add_with_its_neighbours(number);
  for (const std::int64_t number : numbers) add_with_its_neighbours(number);
  std::vector<std::string> values;
  values.reserve(chosen.size());
  for (const std::int64_t number : chosen) values.push_back(std::to_string(number));
  return values;
}

}  // namespace idemsim::strategies

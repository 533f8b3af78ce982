// Compares keys and parses durations by the rules of Spring Boot's relaxed binding.
#include "harness/config/syntax/relaxed_binding.hpp"

#include <algorithm>
#include <vector>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "base/duration.hpp"

namespace idemsim::harness::config {
namespace {

// Removes and returns the key's first element, or "" if none is left. Dots separate elements,
// except within brackets.
std::string_view take_element(std::string_view& key) {
  key.remove_prefix(std::min(key.find_first_not_of(".]"), key.size()));
  const bool bracketed = key.starts_with('[');
  key.remove_prefix(bracketed ? 1 : 0);
  const std::string_view element = key.substr(0, key.find_first_of(bracketed ? "]" : ".["));
  key.remove_prefix(element.size());
  return element;
}

// ISO 8601 has days, and after the T hours, minutes and seconds.
std::optional<Duration> parse_iso(std::string text) {
  const std::size_t time = std::min(text.find('t'), text.size());
  if (text.find_first_of("hms") < time || text.find('d', time) != text.npos) return std::nullopt;
  if (text.find("ms") != text.npos || text.find_first_of(" u") != text.npos) return std::nullopt;
  return parse_duration(text.erase(time, 1).substr(1));
}

}  // namespace

std::string letters_of(std::string_view text) {
  std::string letters;
  for (const char letter : text) {
    if (letter >= 'A' && letter <= 'Z') letters += static_cast<char>(letter - 'A' + 'a');
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) letters += letter;
  }
  return letters;
}

std::string canonical_key(std::string_view key) {
  std::string name;
  for (auto element = take_element(key); !element.empty(); element = take_element(key))
    name.append(name.empty() ? "" : ".").append(letters_of(element));
  return name;
}

std::optional<std::string> key_below(std::string_view prefix, std::string_view key) {
  for (auto element = take_element(prefix); !element.empty(); element = take_element(prefix)) {
    if (letters_of(take_element(key)) != letters_of(element)) return std::nullopt;
  }
  std::vector<std::string_view> rest;
  for (auto element = take_element(key); !element.empty(); element = take_element(key))
    rest.push_back(element);
  if (rest.empty()) return std::nullopt;
  return fmt::to_string(fmt::join(rest, "."));
}

bool is_key_or_item(std::string_view name, std::string_view key) {
  const auto rest = key_below(name, key);
  return rest ? rest->find_first_not_of("0123456789") == rest->npos
              : canonical_key(key) == canonical_key(name);
}

bool is_the_same_value(std::string_view one, std::string_view other) {
  const auto length = parse_boot_duration(one);
  if (length) return length == parse_boot_duration(other);
  const bool is_negative = one.starts_with('-');
  return is_negative == other.starts_with('-') && letters_of(one) == letters_of(other);
}

std::optional<Duration> parse_boot_duration(std::string_view text) {
  std::string lower = boost::to_lower_copy(std::string(text));
  if (lower.starts_with('+')) lower.erase(0, 1);
  if (lower.starts_with('p')) return parse_iso(lower);
  const std::size_t unit = std::min(lower.find_first_not_of("0123456789"), lower.size());
  if (lower.find_first_not_of("dhmsu", unit) != lower.npos) return std::nullopt;
  return parse_duration(unit == lower.size() ? lower + "ms" : lower);
}

}  // namespace idemsim::harness::config

// A JSON value that remembers where it was written, so that every error can name the place.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/input_error.hpp"

namespace idemsim::harness {

struct Place {
  /// A file, or a command-line flag.
  std::shared_ptr<const std::string> source;
  /// Zero for a flag.
  int line = 0;
  /// Such as `script[0].when`.
  std::string path;

  std::string describe(std::string_view cause) const;
};

struct Value {
  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  Kind kind = Kind::null;
  /// A string's contents, or a number or boolean as it was written.
  std::string text;
  /// An array's items or an object's members, in file order.
  std::vector<Value> items;
  /// Its name, if it is a member of an object.
  std::string key;
  Place place;
  /// Whether the value overrides the file's own, because it came from --set or an expectation.
  bool overrides = false;

  /// Null if there is no such member.
  const Value* find(std::string_view name) const;
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(place.describe(cause));
  }
};

/// Reads UTF-8 JSON with comments. A repeated key is refused.
Value parse_json(std::string_view text, const std::string& source);

/// Writes the value as JSON on one line.
std::string to_json(const Value& value);

/// A value given on the command line. Each setting reads such text by its own type.
Value flag_value(std::string text, const std::string& flag);

}  // namespace idemsim::harness

// Resolves Spring's property placeholders, which are written ${name} or ${name:default}.
#pragma once

#include <optional>
#include <string>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {

struct Resolved {
  std::string text;
  /// The first placeholder that has neither a value nor a default. If this is set, do not use
  /// `text`.
  std::optional<std::string> missing;
  /// With `missing`: a clause that says what is lacking, and how to supply it.
  std::string why;
  /// The value as it is written, followed by the values that its placeholders refer to.
  std::string written;
};

/// `last_resort` may be null. It is asked only for a placeholder that has no value and no default.
/// Throws an InputError for a circular reference, and for a value that expands past the limits.
Resolved resolve(const Entry& entry, const Lookup& lookup, const Lookup& last_resort = {});

/// Returns the position of the first `wanted` character that is not inside nested braces.
std::size_t find_outside_braces(std::string_view text, char wanted);

/// Whether platforms tell instances apart by a variable of this name, such as HOSTNAME or POD_NAME.
bool names_the_instance(const std::string& name);
/// Whether a variable's or a property's name is like that of a password.
bool names_a_secret(const std::string& name);
inline constexpr std::string_view secrets_are_not_read =
    "the name of a placeholder here looks like a password or another secret, and idemsim never "
    "reads secrets";

/// Such as "${BATCH} has no value".
std::string has_no_value(const std::string& name);

}  // namespace idemsim::harness::config

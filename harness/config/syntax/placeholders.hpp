// Resolves Spring's property placeholders, which are written ${name} or ${name:default}.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {

/// Returns the value of a property or an environment variable, if it has one.
using Lookup = std::function<std::optional<std::string>(const std::string& name)>;

struct Resolved {
  std::string text;
  /// The first name that has neither a value nor a default. If this is set, do not use `text`.
  std::optional<std::string> missing;
};

/// Throws an InputError for a circular reference, for a value that expands past the limits, and for
/// a placeholder whose name suggests a secret.
Resolved resolve(const Entry& entry, const Lookup& lookup);

}  // namespace idemsim::harness::config

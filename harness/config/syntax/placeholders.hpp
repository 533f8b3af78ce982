// Spring's ${name:default}.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {

/// The text that a name stands for, if any.
using Lookup = std::function<std::optional<std::string>(const std::string& name)>;

struct Resolved {
  std::string text;
  /// The first name that has neither a value nor a default. `text` then means nothing.
  std::optional<std::string> missing;
};

/// Refuses a cycle, a text that swells, and a name that looks like a secret's.
Resolved resolve(const Entry& entry, const Lookup& lookup);

}  // namespace idemsim::harness::config

// Settings that override a scenario file's own. They come from --set, --config or an expectation.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/format/json/value.hpp"

namespace idemsim::harness {

struct Override {
  /// Empty for a top-level key.
  std::string section;
  /// Its `key` says which setting it is.
  Value value;
  /// True for a framework's default that --config brings along, which the file itself does not
  /// give. What a handler or a scenario states wins over it.
  bool is_default = false;

  /// Such as "client.max_attempts".
  std::string name() const { return section.empty() ? value.key : section + "." + value.key; }
};

/// Refuses a name that is neither a setting nor `strategy.OPTION`. Loads the strategy if it is the
/// path of a Lua file.
Override make_override(std::string_view name, Value value);
/// Reads the KEY=VALUE of --set.
Override parse_override(std::string_view assignment);

/// The value of the last override of this setting, or null.
const Value* last_override(std::span<const Override> overrides, std::string_view name);

void apply(const Override& change, Value& root);

/// The name of the strategy that the file itself chooses.
std::string own_strategy(const Value& root);

}  // namespace idemsim::harness

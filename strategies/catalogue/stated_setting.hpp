// A setting that a handler states for itself, as in settings{client = {max_attempts = 3}}. It is
// kept as it was written, because only the scenario format knows which settings there are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace idemsim::strategies {

struct StatedSetting {
  enum class Kind : std::uint8_t { boolean, number, string, list, table };

  Kind kind{};
  /// Empty for an item of a list.
  std::string key;
  std::string text;
  /// In order of position or of key.
  std::vector<StatedSetting> items;
  /// The line of the call of `settings`.
  int line = 0;
};

}  // namespace idemsim::strategies

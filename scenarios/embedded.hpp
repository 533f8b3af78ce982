// The scenario files of this folder, built into the program.
#pragma once

#include <span>
#include <string_view>

namespace idemsim::scenarios {

struct Embedded {
  std::string_view name;
  /// Empty for the main scenarios.
  std::string_view folder;
  std::string_view text;
};

std::span<const Embedded> embedded();

}  // namespace idemsim::scenarios

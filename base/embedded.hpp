#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "base/require.hpp"

namespace idemsim {

/// A file that idemsim_embed() in CMakeLists.txt has built into the program.
struct Embedded {
  /// The name of the file, without its folder and extension.
  std::string_view name;
  std::string_view folder;
  std::string_view text;
};

inline std::string_view text_of(std::span<const Embedded> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &Embedded::name);
  require(found != files.end(), "a file that the program needs is built in");
  return found->text;
}

}  // namespace idemsim

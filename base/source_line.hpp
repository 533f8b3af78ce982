// A line of the user's code.
#pragma once

#include <compare>
#include <string>

namespace idemsim {

struct SourceLine {
  /// Such as "com/acme/PaymentListener.java". Empty for a Lua handler, which is one file.
  std::string file;
  int line = 0;

  friend auto operator<=>(const SourceLine&, const SourceLine&) = default;
};

}  // namespace idemsim

// A user's handler, written in Lua. docs/lua.md describes the language that it may use.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/embedded.hpp"
#include "idemsim/time.hpp"
#include "strategies/catalogue/catalogue.hpp"

namespace idemsim::strategies::lua {

/// A mistake in the handler itself, as opposed to an error that it is meant to meet.
class HandlerBug : public std::runtime_error {
 public:
  HandlerBug(int at_line, const std::string& cause) : std::runtime_error(cause), line(at_line) {}

  /// Zero if no one line is to blame.
  int line;
};

/// A handler spells things as a scenario file does.
struct ScenarioSyntax {
  using Words = std::span<const std::string_view>;

  /// By Service, and by ErrorKind.
  Words services;
  Words error_kinds;
  std::optional<Duration> (*duration)(std::string_view text);
  std::string (*unknown)(std::string_view what, std::string_view given, Words choices);
};

/// Throws a Mistake, as the program's handler does for one that shows only when it runs.
std::shared_ptr<const Program> compile(std::string_view source, const ScenarioSyntax& syntax);

/// The built-in recipes that have a Lua form, by name.
std::span<const Embedded> recipes();

}  // namespace idemsim::strategies::lua

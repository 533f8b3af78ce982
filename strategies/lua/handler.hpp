// A user's handler, written in Lua. docs/reference/lua.md describes the language that it may use.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "base/embedded.hpp"
#include "idemsim/time.hpp"
#include "strategies/catalogue/catalogue.hpp"

namespace idemsim::strategies::lua {

/// A bug in the handler's Lua code, such as a misspelt name. Unlike a service's error, it cannot be
/// caught with pcall, and it ends the run.
class HandlerBug : public std::runtime_error {
 public:
  HandlerBug(int at_line, const std::string& cause, std::string in_file = "")
      : std::runtime_error(cause), line(at_line), file(std::move(in_file)) {}

  /// The line of the bug, or zero if it has no single line.
  int line;
  /// As it was given to `compile`. It is set on a bug that shows during a run.
  std::string file;

  /// The topic or the effect that the failed call named, which the scenario may not know.
  struct Output {
    std::string name;
    bool is_a_topic = false;
  };
  std::optional<Output> output;
};

/// How scenario files write services, errors and durations, which handlers write the same way. The
/// caller passes this in, because strategies/ must not depend on the scenario format.
struct ScenarioSyntax {
  using Words = std::span<const std::string_view>;

  /// The names of the values of Service and of ErrorKind, in the order of those enums.
  Words services;
  Words error_kinds;
  std::optional<Duration> (*duration)(std::string_view text);
  std::string (*unknown)(std::string_view what, std::string_view given, Words choices);
};

/// Throws a HandlerBug for a bug that shows at once. The returned handler throws one for a bug that
/// shows only when its line runs.
std::shared_ptr<const Program> compile(std::string_view source, const ScenarioSyntax& syntax,
                                       std::string file = "");

/// The built-in recipes that have a Lua form, by name.
std::span<const Embedded> recipes();
/// The recipes that exist only in Lua. They use jobs, conditional updates or transactions.
std::span<const Embedded> patterns();
/// The shipped handlers that pass `verify`, safe-gateway-charge and safe-database-charge.
std::span<const Embedded> safe_handlers();

}  // namespace idemsim::strategies::lua

// The search of `idemsim verify`, for a C++ program.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "idemsim/scenario.hpp"

namespace idemsim {

/// Each field does what the flag of `idemsim verify` in its comment does.
struct VerifyOptions {
  /// --set, such as "charge=database". A handler in C++ states its error policy here. What is left
  /// out is the framework's default.
  std::vector<std::string> settings;
  /// --config: the path of a file such as application.yml, or empty.
  std::string config;
  /// --profile
  std::vector<std::string> profiles;
  /// --faults
  std::string faults = "default";
  /// --max-faults
  std::optional<std::uint32_t> max_faults;
  /// --max-duration. Zero means no limit of your own.
  Duration longest{};
  /// False for --no-fixes.
  bool find_fixes = true;
  /// --jobs. With more than one, copies of a C++ handler run on several threads at once.
  unsigned jobs = 1;
  /// --effort: "quick", "normal" or "deep".
  std::string effort = "normal";
};

struct VerifyReport {
  enum class Cause : std::uint8_t {
    handler,
    /// The failure disappears under the recommended settings.
    settings,
    /// The fault outlasts the gateway's or Kafka's memory, and defeats the shipped handler too. A
    /// limit is not a violation.
    limit,
  };

  struct Finding {
    Violation violation{};
    Cause cause{};
    std::string summary;
    /// The shrunk scenario. It has the handler, so `run` and `story` show the violation again.
    Scenario scenario;
    /// A change with which the search came out safe, or empty if none was found.
    std::string fix;
  };

  Verdict verdict{};
  /// The verdict in a sentence or two.
  std::string summary;
  /// Those with the fewest and shortest faults first.
  std::vector<Finding> findings;
  /// Everything within the `assumptions` was run. If not, `not_covered` says what was not.
  bool complete = false;
  std::vector<std::string> assumptions;
  std::vector<std::string> not_covered;
  /// About the configuration file and the settings.
  std::vector<std::string> warnings;
};

/// Verifies your own handler. Invalid input throws a std::runtime_error that says what is wrong.
VerifyReport verify(const std::string& name, const Handler& handler,
                    const VerifyOptions& options = {});

/// The same for an application with a batch listener, jobs, effects or invariants.
VerifyReport verify_handlers(const std::string& name, const HandlerSetFactory& factory,
                             const VerifyOptions& options = {});

/// Verifies the Lua file or the scenario file at this path, or the built-in strategy with this
/// name.
VerifyReport verify(const std::string& path_or_name, const VerifyOptions& options = {});

}  // namespace idemsim

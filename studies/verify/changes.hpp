// The changes of settings and of a recipe's options that may remove a finding, each with what it
// means in the user's own application.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/spec/scenario.hpp"

namespace idemsim::studies {

struct Change {
  /// Each as KEY=VALUE.
  std::vector<std::string> settings;
  /// A clause in the imperative.
  std::string_view advice;
  /// The Java or the Spring properties that make it true. Empty if they depend on the library.
  std::string java;
};

/// Those that would change something in this scenario, the likeliest to help first.
std::vector<Change> changes_of_settings(const harness::Scenario& scenario);
std::vector<Change> changes_of_options(const harness::Strategy& strategy);

/// The bean that retries a record and then dead-letters it. `back_off` has the lines of Java that
/// declare the variable backOff.
std::string spring_error_handler(bool is_transactional, std::string_view back_off);

/// The call of `settings` with which a Lua handler states these settings, each KEY=VALUE.
std::string settings_in_lua(std::span<const std::string> settings);

}  // namespace idemsim::studies

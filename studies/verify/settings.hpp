// The settings under which `verify` searches. What nobody has stated is the framework's default.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/scenario/scenario_file.hpp"
#include "studies/verify/verification.hpp"

namespace idemsim::studies {

/// A world with the user's handler and settings laid over it.
struct VerifyWorld {
  std::string name;
  harness::ScenarioFile file;
  std::vector<harness::Override> overrides;
  harness::Scenario scenario;
};

/// Throws an InputError for a setting that would change the world's orders, consumers or script.
VerifyWorld with_settings_of(const VerifyRequest& request, harness::ScenarioFile world);

/// The file's settings, without its strategy and without what the worlds choose themselves.
std::vector<harness::Override> settings_to_verify_in(const harness::ScenarioFile& file);

/// The value that --config, --set or a scenario file gives this setting, or null.
const harness::Value* given_value(const VerifyRequest& request, std::string_view setting);
/// Whether one of those gives it, or a handler or a recipe states it. `world` is any of the
/// request's.
bool is_stated(const VerifyRequest& request, const harness::Scenario& world,
               std::string_view setting);
/// Whether the settings say that an order can have more than one payment.
bool has_second_payments(const VerifyRequest& request, const harness::Scenario& world);
/// Whether the handler is a built-in recipe that is named on its own.
bool is_a_recipe(const VerifyRequest& request);

/// The request with these settings, each KEY=VALUE, added last.
VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings);
/// The request with the recommended value for each setting that nobody has stated.
VerifyRequest with_recommended_defaults(VerifyRequest request, const harness::Scenario& world);

/// A wait between attempts that grows from 1 s to 1 minute, as KEY=VALUE.
std::vector<std::string> growing_back_off();

/// A setting in which common libraries differ, and that no configuration file shows.
struct LibraryDifference {
  std::string_view setting;
  /// The value that is not idemsim's default.
  std::string_view other_value;
  /// The world in which that value does harm, if it does any.
  std::string_view world;
  /// Where the other value comes from, and what holds if it is not in use. Each is a clause.
  std::string_view if_in_use;
  std::string_view if_not_in_use;
  bool (*applies_to)(const harness::Scenario& world);

  std::string assignment() const { return std::string(setting) + "=" + std::string(other_value); }
};
std::span<const LibraryDifference> library_differences();

}  // namespace idemsim::studies

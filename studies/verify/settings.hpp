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

/// Throws an InputError for a setting that would change the worlds' orders, consumers or scripts.
void refuse_if_it_changes_the_world(const harness::Override& setting);

/// The file's settings, without its strategy and without what the worlds choose themselves.
std::vector<harness::Override> settings_to_verify_in(const harness::ScenarioFile& file);

/// The value that --config, --set or a scenario file gives this setting, or null.
const harness::Value* given_value(const VerifyRequest& request, std::string_view setting);

/// The request with these settings, each KEY=VALUE, added last.
VerifyRequest with_settings(VerifyRequest request, const std::vector<std::string>& settings);
/// The error policy and the timeout of the shipped handlers, as KEY=VALUE.
std::vector<std::string> recommended_settings(const harness::Scenario& world);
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

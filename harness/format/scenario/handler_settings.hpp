// Lays the settings that Lua handlers state into a scenario's JSON, before it is read.
//
// From the weakest to the strongest: the defaults, the handler, the scenario file, and then
// --config and --set. A handler that replaces the file's own, as with --strategy, wins over the
// file.
#pragma once

#include <span>
#include <vector>

#include "harness/format/settings/overrides.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// Refuses a key that is no setting, or that describes the orders or the faults.
std::vector<Override> settings_stated_by(const Strategy& strategy);

/// Applies the overrides, and removes each value that a handler's own settings win over. A scenario
/// file with the result means the same with no overrides.
Value with_overrides(Value root, std::span<const Override> overrides);

/// Fills in what the handlers state, wherever `root` has no value.
struct FilledScenario {
  /// An application inherits nothing from the first one's handler, so this lacks that handler's
  /// Kafka settings.
  Value for_the_pipeline;
  Value for_the_first_application;
};
FilledScenario with_stated_settings(Value root);

/// `client`, `consumer` and `producer` are each application's own. The other sections are shared.
bool is_a_section_of_each_application(std::string_view section);
/// Whether this key of `client` is about how a failed record is retried and given up.
bool is_of_the_error_policy(std::string_view key);

}  // namespace idemsim::harness

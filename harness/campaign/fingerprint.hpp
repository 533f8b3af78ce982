// A fingerprint identifies a campaign. Two commands share stored work only if their fingerprints
// are equal.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/format/scenario/scenario_file.hpp"

namespace idemsim::harness {

std::string_view program_version();
/// The version and the build id, such as "0.1.0+5f2c9a41d07b3e68".
std::string program_build();

/// The file and the overrides as one text, which does not depend on the file's path or comments.
std::string contents_of(const ScenarioFile& file, std::span<const Override> overrides);

/// The hash includes the build of idemsim, because another build may give other results.
std::string fingerprint_of(std::string_view contents);

}  // namespace idemsim::harness

#include "harness/campaign/fingerprint.hpp"

#include <fmt/format.h>

#include "harness/campaign/build_id.hpp"
#include "sim/hash.hpp"

namespace idemsim::harness {

std::string_view program_version() { return IDEMSIM_VERSION; }

std::string program_build() { return fmt::format("{}+{}", program_version(), build_id()); }

std::string contents_of(const ScenarioFile& file, std::span<const Override> overrides) {
  std::string text = to_json(file.root());
  for (const auto& [section, value, is_default] : overrides)
    text += fmt::format("\n{}.{}={}{}", section, value.key, to_json(value),
                        is_default ? " by default" : "");
  return text;
}

std::string fingerprint_of(std::string_view contents) {
  return fmt::format("{:016x}", sim::hash_text(fmt::format("{} {}", program_build(), contents)));
}

}  // namespace idemsim::harness

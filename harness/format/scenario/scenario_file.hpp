// Finding, loading and reading scenario files.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/settings/overrides.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// A finding from a real service can be loaded only to be played on a service.
enum class PlayedOn : std::uint8_t { simulator, service };

class ScenarioFile {
 public:
  /// `source` is a path, or the name of a built-in scenario.
  ScenarioFile(std::string_view text, std::string source, PlayedOn on = PlayedOn::simulator);
  /// Makes a scenario file from JSON that is already parsed, such as another file's `root()`.
  ScenarioFile(Value root, std::string source)
      : source_(std::move(source)), root_(std::move(root)) {}

  /// Loads the file at this path or, if there is none, the built-in scenario of this name.
  static ScenarioFile load(const std::string& path_or_name, PlayedOn on = PlayedOn::simulator);
  /// As `load`, but a folder stands for the .json and .jsonc files below it, in order of path.
  static std::vector<ScenarioFile> load_all(std::span<const std::string> paths_or_names,
                                            PlayedOn on = PlayedOn::simulator);
  /// Loads a built-in scenario, even if a file has the same name.
  static ScenarioFile built_in_named(const std::string& name);
  /// The main scenarios, or those of one of `collections`.
  static std::vector<ScenarioFile> built_in(std::string_view collection = "");
  static constexpr std::array<std::string_view, 4> collections{"routes", "incidents", "costs",
                                                               "pipelines"};

  /// Later overrides win. Settings that have no effect add to `warnings`, once each.
  Scenario read(std::span<const Override> overrides, std::vector<std::string>& warnings) const;
  Scenario read(std::span<const Override> overrides = {}) const;

  const Value& root() const { return root_; }
  const std::string& source() const { return source_; }

 private:
  std::string source_;
  Value root_;
};

}  // namespace idemsim::harness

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

class ScenarioFile {
 public:
  /// `source` is a path, or the name of a built-in scenario.
  ScenarioFile(std::string_view text, std::string source);
  /// From the `root` of another.
  ScenarioFile(Value root, std::string source)
      : source_(std::move(source)), root_(std::move(root)) {}

  /// A file, or else a built-in scenario.
  static ScenarioFile load(const std::string& path_or_name);
  /// As `load`, but a folder stands for the .json and .jsonc files below it, in order of path.
  static std::vector<ScenarioFile> load_all(std::span<const std::string> paths_or_names);
  /// Even if there is a file of that name.
  static ScenarioFile built_in_named(const std::string& name);
  /// The main scenarios, or those of one of `collections`.
  static std::vector<ScenarioFile> built_in(std::string_view collection = "");
  static constexpr std::array<std::string_view, 3> collections{"routes", "incidents", "costs"};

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

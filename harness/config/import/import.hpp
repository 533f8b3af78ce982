// Turns a real consumer's configuration file into settings of ours.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/config/syntax/placeholders.hpp"
#include "harness/format/scenario/scenario_file.hpp"
#include "harness/format/settings/overrides.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {

enum class Dialect : std::uint8_t { spring, cloud_stream, java, librdkafka };

struct Choices {
  std::vector<std::string> profiles;
  /// Of Spring Cloud Stream.
  std::optional<Value> binding;
  std::optional<Dialect> dialect;
  /// Environment variables, for placeholders. May be null.
  Lookup environment;
};

struct ImportedSetting {
  /// Ours, as in "consumer.max.poll.records".
  std::string name;
  /// Its place has the key as the file spells it.
  Value value;
  /// Such as "application.yml:12". Empty for the framework's own default, which a scenario beats.
  std::string source;
  /// A placeholder that has no value.
  std::optional<std::string> missing;
};

struct Import {
  std::string path;
  Dialect dialect{};
  std::vector<std::string> profiles;
  std::vector<std::string> inactive_profiles;
  std::string binding;
  std::vector<ImportedSetting> settings;
  std::vector<std::string> warnings;

  /// Null if the setting is left to our own default.
  const ImportedSetting* find(std::string_view name) const;

  /// What to lay over `file`: these settings, and then `later`, which win. They stand alone, and
  /// give the same run when they are given with --set.
  std::vector<Override> under(const ScenarioFile& file, std::span<const Override> later) const;
};

/// Refuses a file with no standard setting in it.
Import import_file(const std::string& path, const Choices& choices);

}  // namespace idemsim::harness::config

namespace idemsim::harness {
template <>
inline constexpr auto names<config::Dialect> =
    spellings("spring", "cloud-stream", "java", "librdkafka");
}  // namespace idemsim::harness

// Turns a real consumer's configuration file, such as application.yml, into idemsim's settings.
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

enum class Dialect : std::uint8_t { spring, cloud_stream, java, librdkafka, quarkus, micronaut };

struct Choices {
  std::vector<std::string> profiles;
  /// The Spring Cloud Stream binding, the Quarkus channel, the Micronaut consumer or the container
  /// to import.
  std::optional<Value> binding;
  std::optional<Dialect> dialect;
  /// The environment variables of this process, which is not the application's. They override
  /// nothing, and only fill a placeholder that has no other value and no default. May be null.
  Lookup environment;
  /// A .env file or a manifest with further variables, or "".
  std::string variables_file;
  /// The settings that --set gives, and that the file therefore need not.
  std::vector<Override> given;
  /// The keys that the user knows not to matter, although idemsim does not understand them.
  std::vector<std::string> ignored_keys;
};

struct ImportedSetting {
  /// The name of idemsim's setting, such as "consumer.max.poll.records".
  std::string name;
  /// The value's place includes the key as it is written in the file.
  Value value;
  /// Where the value came from, such as "application.yml:12". It is empty for a framework's
  /// default, which the user's handler or scenario overrides.
  std::string source;
  /// If a placeholder in the value could not be resolved, a clause that says so.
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
  /// What could change a verdict, and was not followed or is not modelled. A result that would be
  /// safe is then inconclusive. Each is a clause with no full stop, which names the file, the line
  /// and the key, and never a secret.
  std::vector<std::string> not_understood;
  /// The container or Compose service whose variables were read, if there is one.
  std::string container;

  /// Returns null if the file does not give this setting.
  const ImportedSetting* find(std::string_view name) const;

  /// Returns the overrides to apply to `file`: the imported settings, followed by `later`, which
  /// win. The list is complete, so passing the same values with --set gives the same run. A
  /// built-in scenario does not describe the user's code, so the framework's defaults replace its
  /// error policy.
  std::vector<Override> under(const ScenarioFile& file, std::span<const Override> later) const;
};

/// Throws an InputError if the file has no standard consumer setting.
Import import_file(const std::string& path, const Choices& choices);

/// Whether a run of `file` takes its error policy from that file, and not from the framework.
bool keeps_its_error_policy(const ScenarioFile& file, std::span<const Override> overrides);

/// A sentence on how to keep a malformed record from stopping a consumer of this dialect.
std::string_view deserializer_remedy(Dialect dialect);

}  // namespace idemsim::harness::config

namespace idemsim::harness {
template <>
inline constexpr auto names<config::Dialect> =
    spellings("spring", "cloud-stream", "java", "librdkafka", "quarkus", "micronaut");
}  // namespace idemsim::harness

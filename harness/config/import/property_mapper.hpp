// Binds a file's keys to our settings, and accounts for the keys that are left over.
#pragma once

#include <set>
#include <span>
#include <string>

#include "harness/config/import/import.hpp"
#include "harness/config/syntax/sources.hpp"

namespace idemsim::harness::config {

/// Taken for a poll loop whose file turns auto-commit off.
inline constexpr std::string_view assumed_commit = "sync-batch";

/// A property that a framework declares, and converts by its type.
struct DeclaredProperty {
  enum class Conversion : std::uint8_t {
    verbatim,
    flag,
    duration,
    listener,
    unmodelled,
    irrelevant
  };
  /// In kebab-case.
  std::string_view key;
  Conversion conversion{};
  std::string_view setting;
};

class PropertyMapper {
 public:
  PropertyMapper(const Sources& from, Import& into) : sources(from), import(into) {}

  /// Of two bindings to one setting, the later wins.
  void map_declared(std::string_view prefix, std::span<const DeclaredProperty> properties);
  /// The keys below `prefix`, which go to the Kafka consumer as they are spelt.
  void map_kafka_properties(std::string_view prefix);
  void map_kafka_property(const Entry& entry, std::string_view name);
  /// The framework's own default, which a scenario beats.
  void set_default(std::string_view setting, std::string_view value);
  /// What follows from the file, and so beats a scenario.
  void set_implied(std::string_view setting, std::string_view value);
  std::optional<bool> flag_at(std::string_view key);
  /// The value of a property that is no setting of ours, or empty.
  std::string text_at(std::string_view key);

  /// Warns of each key below `prefix` that nothing has bound.
  void warn_of_ignored(std::string_view prefix, std::span<const DeclaredProperty> properties);
  void warn(const Entry& entry, std::string_view cause);
  /// Warns of keys under other prefixes, and refuses a file that had nothing standard.
  void finish();

  const Sources& sources;
  Import& import;

 private:
  void map_entry(const Entry& entry, DeclaredProperty::Conversion conversion,
                 std::string_view setting);
  void set(ImportedSetting setting);

  std::set<std::string, std::less<>> handled_keys_;
  bool found_standard_key_ = false;
};

/// Spring Boot's properties for the Kafka consumer and the stores, without the listener's.
void map_boot_properties(PropertyMapper& mapper);
void map_spring(PropertyMapper& mapper);

std::vector<std::string> consumer_bindings(const Sources& sources);
void map_cloud_stream(PropertyMapper& mapper, const std::optional<Value>& binding);

/// Warns if it has to guess.
Dialect guess_plain_client(PropertyMapper& mapper);
void map_plain_client(PropertyMapper& mapper);

}  // namespace idemsim::harness::config

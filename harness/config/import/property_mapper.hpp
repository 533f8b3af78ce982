// Maps the properties of a configuration file to idemsim's settings, and warns about the properties
// that are left over. Each dialect has a function here that says which properties to map.
#pragma once

#include <set>
#include <span>
#include <string>

#include "harness/config/import/import.hpp"
#include "harness/config/syntax/sources.hpp"

namespace idemsim::harness::config {

/// The commit mode that is assumed for a hand-written poll loop whose file turns auto-commit off.
inline constexpr std::string_view assumed_commit = "sync-batch";

/// A property that Spring declares with a type, such as spring.kafka.consumer.max-poll-records.
struct DeclaredProperty {
  enum class Conversion : std::uint8_t {
    verbatim,
    flag,
    duration,
    listener,
    unmodelled,
    irrelevant
  };
  /// The key after its prefix, in kebab-case.
  std::string_view key;
  Conversion conversion{};
  /// The name of the idemsim setting that the property maps to, if there is one.
  std::string_view setting;
};

class PropertyMapper {
 public:
  PropertyMapper(const Sources& from, Import& into) : sources(from), import(into) {}

  /// Maps the declared properties under `prefix`. If two properties map to the same setting, the
  /// one that is mapped later wins.
  void map_declared(std::string_view prefix, std::span<const DeclaredProperty> properties);
  /// Maps the keys under `prefix`, which Spring passes to the Kafka consumer exactly as written.
  void map_kafka_properties(std::string_view prefix);
  void map_kafka_property(const Entry& entry, std::string_view name);
  /// Records the framework's default for a setting. A scenario's own value overrides it.
  void set_default(std::string_view setting, std::string_view value);
  /// Records a value that the file implies without stating it. It overrides a scenario's value.
  void set_implied(std::string_view setting, std::string_view value);
  /// Records a value that follows from `entry`, with that entry as its source.
  void set_derived(std::string_view setting, std::string_view value, const Entry& entry);
  std::optional<bool> flag_at(std::string_view key);
  /// Returns the resolved value of a property that maps to no setting, or "" if it is absent.
  std::string text_at(std::string_view key);

  /// Warns about each key under `prefix` that has not been mapped.
  void warn_of_ignored(std::string_view prefix, std::span<const DeclaredProperty> properties);
  void warn(const Entry& entry, std::string_view cause);
  /// Warns about keys under custom prefixes that look like consumer settings. Throws if the file
  /// has no standard consumer setting at all.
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

/// Maps Spring Boot's properties for the Kafka consumer, shutdown, the database pool and Redis.
/// The listener's properties are left to `map_spring`, because Spring Cloud Stream ignores them.
void map_boot_properties(PropertyMapper& mapper);
void map_spring(PropertyMapper& mapper);

std::vector<std::string> consumer_bindings(const Sources& sources);
void map_cloud_stream(PropertyMapper& mapper, const std::optional<Value>& binding);

/// Sets client.deserializer_throws from Spring Boot's deserializer properties. `binder_maps` are
/// the prefixes of Spring Cloud Stream's maps of Kafka properties, from the lowest priority up.
void map_boot_deserializers(PropertyMapper& mapper, std::span<const std::string> binder_maps = {});
/// The same, for a file that uses Kafka's own property names.
void map_plain_deserializers(PropertyMapper& mapper);

/// Tells a Java client's file from a librdkafka one, and warns if the keys do not settle it.
Dialect guess_plain_client(PropertyMapper& mapper);
void map_plain_client(PropertyMapper& mapper);

}  // namespace idemsim::harness::config

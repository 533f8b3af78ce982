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
inline constexpr std::string_view another_database =
    "this is another database than PostgreSQL, whose rules for locks, errors and transactions the "
    "simulation follows";

/// A property that Spring declares with a type, such as spring.kafka.consumer.max-poll-records.
struct DeclaredProperty {
  enum class Conversion : std::uint8_t {
    /// The value goes to Kafka or to the setting as it is written.
    verbatim,
    /// A constant of one of the framework's enums, in any case of letters.
    word,
    flag,
    duration,
    listener,
    /// Not modelled, and able to change a verdict.
    unmodelled,
    /// Not modelled, but it only moves events by less than the faults of a search do.
    timing,
    /// This key, and any key below it, has nothing to do with a verdict.
    irrelevant
  };
  /// The key after its prefix, in kebab-case.
  std::string_view key;
  Conversion conversion{};
  /// The name of the idemsim setting that the property maps to, if there is one.
  std::string_view setting;
  /// For a property that is not modelled: the spellings of its default, with blanks between them.
  std::string_view usual;
};

/// Whether `name`, which is the end of the entry's key, is one of the properties or is below one.
bool is_among(std::span<const DeclaredProperty> properties, const Entry& entry,
              std::string_view name);

class PropertyMapper {
 public:
  PropertyMapper(Sources& from, const Choices& choices, Import& into)
      : sources(from), import(into), choices_(choices) {}

  /// Chooses among the file's consumers, and refuses to guess. Returns "" if there is none.
  std::string choose_consumer(const std::vector<std::string>& all,
                              const std::optional<Value>& named, std::string_view plural);
  /// Whether --set gives this setting.
  bool is_given(std::string_view setting) const;

  /// Maps the declared properties under `prefix`. If two properties map to the same setting, the
  /// one that is mapped later wins.
  void map_declared(std::string_view prefix, std::span<const DeclaredProperty> properties);
  /// Maps the keys under `prefix`, which the framework passes to the Kafka consumer exactly as
  /// written, unless they are among its own.
  void map_kafka_properties(std::string_view prefix, std::span<const DeclaredProperty> own = {});
  void map_kafka_property(const Entry& entry, std::string_view name);
  void map_entry(const Entry& entry, const DeclaredProperty& property);
  /// Records the framework's default for a setting. The user's handler or scenario overrides it.
  void set_default(std::string_view setting, std::string_view value);
  /// Records a value that the file implies without stating it. It overrides a scenario's value.
  void set_implied(std::string_view setting, std::string_view value);
  /// Records a value that follows from `entry`, with that entry as its source.
  void set_derived(std::string_view setting, std::string_view value, const Entry& entry);
  /// Removes a setting that has been mapped, and returns it.
  std::optional<ImportedSetting> take(std::string_view setting);
  std::optional<bool> flag_at(std::string_view key);
  /// Returns the resolved value of a property that maps to no setting, or "" if it is absent.
  std::string text_at(std::string_view key);
  std::string text_of(const Entry& entry);

  /// Keeps `finish` from warning about the keys under `prefix`.
  void leave_alone(std::string_view prefix);
  /// Warns about each key under `prefix` that has not been mapped, and is not among `properties`.
  void warn_of_ignored(std::string_view prefix, std::span<const DeclaredProperty> properties);
  /// The same, for a prefix under which no key matters. `keys` has blanks between them.
  void warn_of_ignored(std::string_view prefix, std::string_view keys);
  void warn_of_misspelt_producer_properties(std::string_view prefix);
  void warn(const Entry& entry, std::string_view cause);
  void not_understood(const Entry& entry, std::string_view cause);
  void not_understood(const NotUnderstood& part);
  /// Throws if a template has yet to fill in one of Kafka's keys, or a whole section of them.
  void refuse_templated_keys() const;
  /// Deals with the keys under custom prefixes that look like Kafka's settings. Throws if the file
  /// has no standard consumer setting at all.
  void finish();

  Sources& sources;
  Import& import;
  /// Whether a key has been seen that only a consumer has.
  bool shows_a_consumer = false;
  /// Whether the file names Kafka's servers, and no producer. Its consumer then has the defaults.
  bool names_the_servers = false;

 private:
  /// A key that no framework reads, and that looks like a setting.
  struct CustomKey {
    const Entry* entry = nullptr;
    std::string setting;
    /// Empty if it is not known, or is not valid for the setting.
    std::string value;
  };

  void map_unmodelled(const Entry& entry, const DeclaredProperty& property);
  void warn_of_unknown_property(const Entry& entry, std::string_view name);
  /// Returns false if the value is not to be used.
  bool check_kafkas_own_rules(const Entry& entry, const Resolved& resolved,
                              DeclaredProperty::Conversion conversion, ImportedSetting& imported);
  void set(ImportedSetting setting);
  /// Returns the value as the setting takes it, or "" if the setting would refuse it.
  std::string value_for(const Entry& entry, std::string_view setting) const;
  /// Whether the simulation has this value, either from the file or by default.
  bool is_in_effect(std::string_view setting, std::string_view value) const;
  std::vector<CustomKey> custom_keys() const;
  [[noreturn]] void refuse_for_lack_of_settings(std::span<const CustomKey> custom);

  const Choices& choices_;
  std::set<std::string, std::less<>> handled_keys_;
};

/// Maps the producer's settings under `prefix`, which has Kafka's own names, or none if it is "". A
/// later call wins.
void map_producer_properties(PropertyMapper& mapper, const std::string& prefix);
/// The same, for several producers of one application. The simulation has one, so they must agree.
void map_producers(PropertyMapper& mapper, std::span<const std::string> prefixes);

/// Maps Spring Boot's properties for the Kafka consumer and producer, shutdown, the database pool
/// and Redis.
void map_boot_properties(PropertyMapper& mapper);
void map_boot_stores(PropertyMapper& mapper);
/// Maps those of spring.kafka.listener that Spring Cloud Stream's binder copies too.
void map_boot_container(PropertyMapper& mapper);
void map_spring(PropertyMapper& mapper);

/// Leaves out the bindings of other binders than Kafka's.
std::vector<std::string> consumer_bindings(const Sources& sources,
                                           const std::optional<Value>& named);
void map_cloud_stream(PropertyMapper& mapper, const std::optional<Value>& binding);
void map_quarkus(PropertyMapper& mapper, const std::optional<Value>& channel);
void map_micronaut(PropertyMapper& mapper, const std::optional<Value>& consumer);

/// Sets client.deserializer_throws from Spring Boot's deserializer properties. `binder_maps` are
/// the prefixes of Spring Cloud Stream's maps of Kafka properties, from the lowest priority up.
void map_boot_deserializers(PropertyMapper& mapper, std::span<const std::string> binder_maps = {});
/// The same, for a file that uses Kafka's own property names.
void map_plain_deserializers(PropertyMapper& mapper);
/// The same, for Kafka's names under these prefixes, from the lowest priority up.
void map_deserializers_under(PropertyMapper& mapper, std::span<const std::string> prefixes);

/// Tells a Java client's file from a librdkafka one, and notes if the keys do not settle it.
Dialect guess_plain_client(PropertyMapper& mapper);
void map_plain_client(PropertyMapper& mapper);
/// Rewrites the value as librdkafka reads it, or refuses it. Returns false if it is not to be used.
bool read_as_librdkafka(PropertyMapper& mapper, const Entry& entry, ImportedSetting& imported);
void warn_if_the_commit_mode_is_unknown(PropertyMapper& mapper);

}  // namespace idemsim::harness::config

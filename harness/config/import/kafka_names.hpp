// Recognises the property names of the Java consumer and of librdkafka, including misspelt ones.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/config/import/property_mapper.hpp"

namespace idemsim::harness::config {

struct KafkaProperty {
  /// Empty if the client has no such property.
  std::optional<DeclaredProperty::Conversion> conversion;
  std::string setting;
  /// As in `DeclaredProperty`.
  std::string_view usual;
};

/// Returns the Java client's names for the properties that map to a setting.
std::vector<std::string_view> modelled_properties();

KafkaProperty classify_property(std::string_view name, bool librdkafka);

/// Whether all the classes in a list of interceptors are known to only observe the records.
bool only_observe(const std::string& interceptors);

/// Returns the modelled property that `key` ends in, ignoring case and punctuation. For example,
/// app.maxPollRecords gives max.poll.records. Listener properties such as ack-mode count too.
std::optional<std::string_view> similar_setting(std::string_view key);

/// These three take a name from `similar_setting`. They return its name in the Kafka client, in
/// idemsim's settings, and in a Spring Boot file.
std::string_view name_in_client(std::string_view name, bool librdkafka);
std::string setting_named(std::string_view name);
std::string boot_key_of(std::string_view name);

}  // namespace idemsim::harness::config

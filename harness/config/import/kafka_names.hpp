// The names of the Java consumer's and librdkafka's properties, and what each is to us.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/config/import/property_mapper.hpp"

namespace idemsim::harness::config {

struct KafkaProperty {
  /// Empty if the client has no such property.
  std::optional<DeclaredProperty::Conversion> conversion;
  std::string setting;
};

KafkaProperty classify_property(std::string_view name, bool librdkafka);

/// The modelled name that a key ends in, however that is spelt: Kafka's, or ack-mode and the like.
std::optional<std::string_view> similar_setting(std::string_view key);

/// These take what `resembled` gives.
std::string_view name_in_client(std::string_view name, bool librdkafka);
std::string setting_named(std::string_view name);
std::string boot_key_of(std::string_view name);

}  // namespace idemsim::harness::config

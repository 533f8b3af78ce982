// Decides from the configured key and value deserializers whether a malformed record makes poll()
// throw.
#include <algorithm>
#include <string>
#include <vector>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"

namespace idemsim::harness::config {
namespace {

// The first four accept any bytes. ErrorHandlingDeserializer catches its delegate's exception, and
// passes it on with the record. Every other class is assumed to throw.
constexpr auto deserializers_that_never_throw =
    spellings("StringDeserializer", "ByteArrayDeserializer", "ByteBufferDeserializer",
              "BytesDeserializer", "ErrorHandlingDeserializer", "ErrorHandlingDeserializer2");

bool deserializer_can_throw(PropertyMapper& mapper, const Entry* entry) {
  if (entry == nullptr) return false;
  std::vector<std::string> names;
  const Resolved resolved = mapper.sources.resolved(*entry, names);
  if (resolved.missing) {
    mapper.warn(
        *entry,
        "this value is not known here, so the simulation assumes a deserializer that throws on a "
        "malformed record; if yours does not, add --set client.deserializer_throws=false");
    return true;
  }
  const std::string name = boost::trim_copy(resolved.text);
  const std::string simple_name = name.substr(name.rfind('.') + 1);
  return !name.empty() && std::ranges::count(deserializers_that_never_throw, simple_name) == 0;
}

// Either entry may be null. poll() deserializes the key and the value, and fails if either throws.
void map_deserializers(PropertyMapper& mapper, const Entry* key, const Entry* value) {
  constexpr std::string_view setting = "client.deserializer_throws";
  if (deserializer_can_throw(mapper, value)) {
    mapper.set_derived(setting, "true", *value);
  } else if (deserializer_can_throw(mapper, key)) {
    mapper.set_derived(setting, "true", *key);
  } else if (value != nullptr) {
    mapper.set_derived(setting, "false", *value);
  }
}

// `part` is "key" or "value". spring.kafka.properties is not searched, because Boot always
// overrides it with spring.kafka.consumer.value-deserializer or with that property's default.
const Entry* boot_deserializer(const Sources& sources, std::string_view part,
                               std::span<const std::string> binder_maps) {
  std::vector<std::string> maps{"spring.kafka.consumer.properties"};
  maps.insert(maps.end(), binder_maps.begin(), binder_maps.end());
  const std::string kafka_name = fmt::format("{}.deserializer", part);
  const Entry* chosen = sources.find(fmt::format("spring.kafka.consumer.{}-deserializer", part));
  for (const std::string& prefix : maps) {
    for (const Entry& entry : sources.entries()) {
      if (key_below(prefix, entry.key) == kafka_name) chosen = &entry;
    }
  }
  return chosen;
}

}  // namespace

std::string_view deserializer_remedy(Dialect dialect) {
  if (dialect == Dialect::spring || dialect == Dialect::cloud_stream)
    return "Wrap the deserializer in ErrorHandlingDeserializer.";
  if (dialect == Dialect::quarkus) {
    return "Name a DeserializationFailureHandler in the channel's "
           "value-deserialization-failure-handler, or set fail-on-deserialization-failure=false.";
  }
  if (dialect == Dialect::micronaut) return "Leave skip-record-on-deserialization-failure on.";
  return "Catch RecordDeserializationException and seek past the record.";
}

void map_boot_deserializers(PropertyMapper& mapper, std::span<const std::string> binder_maps) {
  map_deserializers(mapper, boot_deserializer(mapper.sources, "key", binder_maps),
                    boot_deserializer(mapper.sources, "value", binder_maps));
}

void map_deserializers_under(PropertyMapper& mapper, std::span<const std::string> prefixes) {
  const auto last_of = [&](std::string_view part) {
    const Entry* last = nullptr;
    for (const std::string& prefix : prefixes) {
      if (const Entry* entry = mapper.sources.find(fmt::format("{}.{}.deserializer", prefix, part)))
        last = entry;
    }
    return last;
  };
  map_deserializers(mapper, last_of("key"), last_of("value"));
}

void map_plain_deserializers(PropertyMapper& mapper) {
  map_deserializers(mapper, mapper.sources.find("key.deserializer"),
                    mapper.sources.find("value.deserializer"));
}

}  // namespace idemsim::harness::config

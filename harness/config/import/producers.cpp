// Maps the settings of the producer with which a listener sends records, dead letters included.
#include <algorithm>

#include <fmt/format.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/settings/settings.hpp"

namespace idemsim::harness::config {
namespace {

struct ProducerProperty {
  std::string_view name;
  std::string_view setting;
  bool is_only_librdkafkas = false;
};

constexpr auto producer_properties = std::to_array<ProducerProperty>({
    {"request.required.acks", "producer.acks", true},
    {"message.send.max.retries", "producer.retries", true},
    {"message.timeout.ms", "producer.delivery.timeout.ms", true},
    {"acks", "producer.acks"},
    {"enable.idempotence", "producer.enable.idempotence"},
    {"retries", "producer.retries"},
    {"request.timeout.ms", "producer.request.timeout.ms"},
    {"delivery.timeout.ms", "producer.delivery.timeout.ms"},
    {"retry.backoff.ms", "producer.retry.backoff.ms"},
    {"retry.backoff.max.ms", "producer.retry.backoff.max.ms"},
});

const Entry* producer_entry(const PropertyMapper& mapper, const std::string& prefix,
                            const ProducerProperty& property) {
  if (property.is_only_librdkafkas && mapper.import.dialect != Dialect::librdkafka) return nullptr;
  return mapper.sources.find(
      fmt::format("{}{}{}", prefix, prefix.empty() ? "" : ".", property.name));
}

void map_producer_entry(PropertyMapper& mapper, const Entry& entry,
                        const ProducerProperty& property) {
  mapper.map_entry(entry,
                   {property.name, DeclaredProperty::Conversion::verbatim, property.setting});
}

std::string current_value(const PropertyMapper& mapper, std::string_view setting) {
  const ImportedSetting* mapped = mapper.import.find(setting);
  const std::string text(mapped != nullptr ? mapped->value.text
                                           : find_setting(setting, {}).default_value);
  return text == "-1" ? "all" : text;
}

}  // namespace

void map_producer_properties(PropertyMapper& mapper, const std::string& prefix) {
  for (const ProducerProperty& property : producer_properties) {
    if (const Entry* entry = producer_entry(mapper, prefix, property))
      map_producer_entry(mapper, *entry, property);
  }
}

void map_producers(PropertyMapper& mapper, std::span<const std::string> prefixes) {
  for (const ProducerProperty& property : producer_properties) {
    const std::string inherited = current_value(mapper, property.setting);
    std::optional<std::string> first;
    const Entry* last = nullptr;
    bool differ = false;
    for (const std::string& prefix : prefixes) {
      const Entry* entry = producer_entry(mapper, prefix, property);
      if (entry != nullptr) map_producer_entry(mapper, *(last = entry), property);
      const std::string value =
          entry != nullptr ? current_value(mapper, property.setting) : inherited;
      if (!first) first = value;
      differ = differ || !is_the_same_value(*first, value);
    }
    if (last == nullptr || !differ || mapper.is_given(property.setting)) continue;
    mapper.not_understood(*last, fmt::format("the application's producers differ in this, and the "
                                             "simulation has only one (add --set {}=VALUE)",
                                             property.setting));
  }
}

}  // namespace idemsim::harness::config

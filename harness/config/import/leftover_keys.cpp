// Deals with the keys that map to no setting: those that the framework or Kafka ignores, and those
// that only the user's own code could read.
#include <algorithm>
#include <functional>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/kafka_names.hpp"
#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/settings/settings.hpp"

namespace idemsim::harness::config {
namespace {

bool has_any_word(std::string_view key, Words words) {
  const std::string letters = letters_of(key);
  return std::ranges::any_of(words, [&](auto word) { return boost::contains(letters, word); });
}

bool is_for_another_client(std::string_view key) {
  return has_any_word(
      key, spellings("producer", "kafkastreams", "admin", "streambindings", "kafkabindings"));
}

// Returns the name of the setting that a key of the user's own looks like, or "".
std::string setting_resembling(std::string_view key) {
  if (has_any_word(key, spellings("kafkastreams", "admin"))) return "";
  const std::string letters = letters_of(key);
  const bool is_a_producers = boost::contains(letters, "producer");
  for (const Setting& setting : settings()) {
    const std::string_view name = setting.key();
    if (setting.section() != "producer" || !letters.ends_with(letters_of(name))) continue;
    const bool only_a_producer_has_it =
        name == "enable.idempotence" || name == "delivery.timeout.ms" ||
        (name == "acks" &&
         !has_any_word(key, spellings("asyncacks", "callbacks", "fallbacks", "rollbacks")));
    if (only_a_producer_has_it || (is_a_producers && name != "acks" &&
                                   !boost::contains(name, "transaction") && name != "max.block.ms"))
      return std::string(setting.name);
  }
  const auto meant = is_for_another_client(key) ? std::nullopt : similar_setting(key);
  return meant ? setting_named(*meant) : "";
}

std::string boot_key_for(const std::string& setting) {
  const std::string name = setting.substr(setting.find('.') + 1);
  if (setting.starts_with("producer.")) return "spring.kafka.producer.properties." + name;
  return boot_key_of(boost::replace_all_copy(name, "_", "-"));
}

}  // namespace

// In a variable's name, a hyphen cannot be told from a dot.
bool is_among(std::span<const DeclaredProperty> properties, const Entry& entry,
              std::string_view name) {
  return std::ranges::any_of(properties, [&](const DeclaredProperty& property) {
    const std::string dotted = boost::replace_all_copy(std::string(property.key), "-", ".");
    return letters_of(property.key) == letters_of(name) || key_below(property.key, name) ||
           (!entry.variable.empty() && key_below(dotted, name));
  });
}

bool PropertyMapper::is_in_effect(std::string_view setting, std::string_view value) const {
  if (value.empty()) return false;
  if (const ImportedSetting* mapped = import.find(setting))
    return is_the_same_value(mapped->value.text, value);
  const bool is_librdkafka = import.dialect == Dialect::librdkafka;
  std::string_view usual = find_setting(setting, {}).default_value;
  if (setting == "consumer.enable.auto.commit") {
    usual = is_librdkafka || import.dialect == Dialect::java || import.dialect == Dialect::micronaut
                ? "true"
                : "false";
  }
  if (setting == "consumer.isolation.level")
    usual = is_librdkafka ? "read_committed" : "read_uncommitted";
  return is_the_same_value(usual, value);
}

void PropertyMapper::warn_of_unknown_property(const Entry& entry, std::string_view name) {
  const bool in_a_map = entry.key != name;
  const bool is_librdkafka = import.dialect == Dialect::librdkafka;
  if (name.starts_with("partition.assignment.strategy.")) {
    return warn(entry,
                "Kafka never sees a YAML list, so its default is used; write the assignors on one "
                "line, with commas");
  }
  for (const std::string_view modelled : modelled_properties()) {
    if (entry.variable.empty() && modelled != "group.id" && key_below(modelled, name))
      entry.refuse(fmt::format("{}: expected one value, and not a list or a map", modelled));
  }
  const std::string setting = is_for_another_client(name) ? "" : setting_resembling(name);
  if (setting.empty()) {
    if (entry.value.empty() || !is_safe_to_print(name, "._-") ||
        (!in_a_map && !boost::contains(name, ".")))
      return;
    // An unrecognised line may be the second half of a secret, so its key is not shown.
    warn(in_a_map ? entry : Entry{"", "", entry.place},
         "this key is not a setting of Kafka's that idemsim knows, so the simulation ignores it");
    handled_keys_.insert(entry.key);
    return;
  }
  const std::string meant = setting.substr(setting.find('.') + 1);
  const std::string_view right = name_in_client(meant, is_librdkafka);
  // Java only logs a key that it does not know.
  if (is_librdkafka && letters_of(name).size() <= letters_of(meant).size()) {
    entry.refuse(fmt::format("librdkafka would not start, because it has no such setting; {}",
                             right == name ? "remove it, or choose --dialect java"
                                           : fmt::format("the correct name is {}", right)));
  }
  // A plain file is read by the user's own code, which may translate any key.
  if (!in_a_map && right != name) return;
  handled_keys_.insert(entry.key);
  if (right == name)
    return warn(entry, "this Kafka client has no such setting, so the simulation ignores it");
  if (is_in_effect(setting, value_for(entry, setting))) return;
  warn(entry, fmt::format("Kafka ignores this key and uses its default; the correct name is {}",
                          setting.starts_with("client.") ? boot_key_for(setting) : right));
}

void PropertyMapper::warn_of_ignored(std::string_view prefix,
                                     std::span<const DeclaredProperty> properties) {
  std::vector<std::string_view> keys;
  std::ranges::transform(properties, std::back_inserter(keys), &DeclaredProperty::key);
  for (const Entry& entry : sources.entries()) {
    const auto rest = key_below(prefix, entry.key);
    if (!rest || handled_keys_.contains(entry.key) || entry.value.empty() ||
        is_among(properties, entry, *rest))
      continue;
    std::string advice;
    const bool is_a_producers = boost::contains(prefix, ".producer");
    if (const std::string setting = setting_resembling((is_a_producers ? "producer." : "") + *rest);
        !setting.empty()) {
      handled_keys_.insert(entry.key);
      if (is_in_effect(setting, value_for(entry, setting))) continue;
      advice = "write " + boot_key_for(setting);
    } else if (is_safe_to_print(*rest, "._-")) {
      const std::string guess = unknown("key", *rest, keys);
      advice = guess.substr(std::min(guess.find("did you mean"), guess.size()));
    }
    warn(entry, fmt::format("Spring ignores this key{}{}",
                            advice.empty() ? "" : " and uses the default; ", advice));
  }
}

void PropertyMapper::warn_of_ignored(std::string_view prefix, std::string_view keys) {
  std::vector<std::string> names;
  boost::split(names, keys, boost::is_space());
  std::vector<DeclaredProperty> properties;
  properties.reserve(names.size());
  for (const std::string& name : names)
    properties.push_back({name, DeclaredProperty::Conversion::irrelevant});
  warn_of_ignored(prefix, properties);
}

void PropertyMapper::warn_of_misspelt_producer_properties(std::string_view prefix) {
  for (const Entry& entry : sources.entries()) {
    const auto name = key_below(prefix, entry.key);
    if (!name || handled_keys_.contains(entry.key)) continue;
    const std::string setting = setting_resembling("producer." + *name);
    if (setting.empty() || setting == "producer." + *name ||
        is_in_effect(setting, value_for(entry, setting)))
      continue;
    warn(entry, fmt::format("Kafka ignores this key and uses its default; the correct name is {}",
                            setting.substr(setting.find('.') + 1)));
  }
}

void PropertyMapper::leave_alone(std::string_view prefix) {
  for (const Entry& entry : sources.entries()) {
    if (key_below(prefix, entry.key)) handled_keys_.insert(entry.key);
  }
}

std::vector<PropertyMapper::CustomKey> PropertyMapper::custom_keys() const {
  const bool is_plain = import.dialect == Dialect::java || import.dialect == Dialect::librdkafka;
  std::vector<CustomKey> all;
  for (const Document* document : {&sources.entries(), &std::as_const(sources).other_keys}) {
    for (const Entry& entry : *document) {
      const bool is_about_kafka =
          is_plain ||
          has_any_word(entry.key, spellings("kafka", "consumer", "maxpoll", "autooffsetreset"));
      const bool is_handled = document != &sources.other_keys && handled_keys_.contains(entry.key);
      const bool is_another_brokers =
          has_any_word(entry.key, spellings("rabbit", "jms", "pulsar", "sqs", "rocketmq"));
      if (is_handled || !is_about_kafka || is_another_brokers ||
          (entry.value.empty() && entry.unknown.empty()))
        continue;
      const std::string setting = setting_resembling(entry.key);
      if (!setting.empty()) all.push_back({&entry, setting, value_for(entry, setting)});
    }
  }
  std::ranges::stable_sort(all, {}, [](const CustomKey& each) { return each.entry->place.line; });
  return all;
}

void PropertyMapper::finish() {
  std::vector<CustomKey> custom = custom_keys();
  const bool has_custom_keys = !custom.empty();
  std::erase_if(custom, [this](const CustomKey& each) { return is_given(each.setting); });
  if (!shows_a_consumer && !custom.empty()) refuse_for_lack_of_settings(custom);
  for (const auto& [entry, setting, value] : custom) {
    if (is_in_effect(setting, value)) continue;
    not_understood(*entry, fmt::format("this is not a standard key, but it resembles {} (if your "
                                       "code passes it on, add --set {}={})",
                                       setting.substr(setting.find('.') + 1), setting,
                                       value.empty() ? "VALUE" : value));
  }
  if (shows_a_consumer || has_custom_keys) return;
  if (!names_the_servers || !sources.inactive.empty()) refuse_for_lack_of_settings({});
  import.warnings.push_back(
      import.path +
      ": this file sets nothing for the consumer, so the framework's defaults are used");
}

void PropertyMapper::refuse_for_lack_of_settings(std::span<const CustomKey> custom) {
  std::string message = import.path + ": no standard consumer setting was found";
  const auto has_keys_below = std::bind_front(&Sources::has_keys_below, &sources);
  if (sources.kind == ConfigFile::Kind::helm_values) {
    message +=
        " in these Helm values, whose meaning is up to the chart; give the output of `helm "
        "template`";
  } else if (std::ranges::any_of(
                 spellings("spring.cloud.stream.kafka.streams", "spring.kafka.streams",
                           "quarkus.kafka-streams", "kafka-streams", "kafka.streams"),
                 has_keys_below)) {
    message += "; this file configures Kafka Streams, which is not modelled";
  } else if (!sources.inactive.empty()) {
    message += fmt::format(" in the active documents; use --profile to activate one of {}",
                           fmt::join(sources.inactive, ", "));
  } else if (has_keys_below("spring.cloud.stream.bindings")) {
    message += "; none of its bindings is a consumer of Kafka";
  } else if (sources.kind != ConfigFile::Kind::application) {
    message +=
        "; if the application has a file of its own, give that, and this one with --env-file";
  }

  // A note with no line is about a consumer, and none was found.
  std::vector<std::string> notes = import.not_understood;
  notes.insert(notes.end(), import.warnings.begin(), import.warnings.end());
  std::erase_if(notes,
                [this](const std::string& text) { return text.starts_with(import.path + ": "); });
  notes.resize(std::min<std::size_t>(notes.size(), custom.empty() ? 3 : 0));
  for (const std::string& note : notes) message += ". " + note;

  std::vector<std::string> keys;
  std::vector<std::string> flags;
  for (const auto& [entry, setting, value] :
       custom.first(std::min<std::size_t>(custom.size(), 20))) {
    keys.push_back(fmt::format("{} (line {})", entry->place_with_key().path, entry->place.line));
    flags.push_back(fmt::format("--set {}={}", setting, value.empty() ? "VALUE" : value));
  }
  if (!keys.empty()) {
    const bool is_plain = import.dialect == Dialect::java && !choices_.dialect;
    message +=
        fmt::format(". These keys resemble Kafka's: {}. If your code passes them on, {}add {}",
                    fmt::join(keys, ", "), is_plain ? "name the client with --dialect and " : "",
                    fmt::join(flags, " "));
  }
  throw InputError(message);
}

}  // namespace idemsim::harness::config

// Converts and validates each property that maps to a setting.
#include "harness/config/import/property_mapper.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "harness/config/import/kafka_names.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/config/syntax/templates.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/settings/settings.hpp"

namespace idemsim::harness::config {
namespace {

using Conversion = DeclaredProperty::Conversion;
constexpr std::size_t max_warnings = 50;

void convert(Value& value, Conversion conversion) {
  const std::string word = letters_of(value.text);
  if (conversion == Conversion::flag) {
    if (word == "on" || word == "yes" || word == "1") value.text = "true";
    if (word == "off" || word == "no" || word == "0") value.text = "false";
  } else if (conversion == Conversion::listener) {
    if (word == "single" || word == "false") value.text = "record";
    if (word == "true") value.text = "batch";
  } else if (conversion == Conversion::duration) {
    const auto duration = parse_boot_duration(value.text);
    if (!duration)
      value.refuse(
          "expected a duration in one of Spring Boot's formats, such as 500ms, 3s or PT3S");
    value.text = fmt::format("{}ms", duration->count() / 1000);
  }
}

// A missing line break can join a secret to the value above it. The settings' readers quote a bad
// value in their messages, so a suspicious value is refused here first, without being shown.
void validate(Value& value, std::string_view name) {
  const Setting& setting = find_setting(name, value.place);
  for (const std::string_view word : setting.shape.words) {
    if (letters_of(word) == letters_of(value.text)) value.text = word;
  }
  const std::string words =
      boost::replace_all_copy(boost::replace_all_copy(value.text, ", ", ","), " ,", ",");
  if (!is_safe_to_print(words, "._-,"))
    value.refuse(fmt::format(
        "this is not a valid value for {}; it is not shown, in case it contains a secret",
        setting.key()));
  Scenario unused;
  setting.read(unused, value);
}

// Kafka and Spring take 0 for "do not wait". The model's shortest wait is a millisecond.
void lengthen_a_zero_wait(Value& value, std::string_view setting) {
  const bool is_a_wait = setting == "client.poll_timeout" ||
                         setting == "consumer.fetch.max.wait.ms" ||
                         boost::contains(setting, ".retry.backoff.");
  if (is_a_wait && is_the_same_value(value.text, "0"))
    value.text = setting.ends_with(".ms") ? "1" : "1ms";
}

// A value from a placeholder might be a secret, so it is not shown.
[[noreturn]] void refuse_the_placeholder(const Value& value, const Resolved& resolved) {
  if (boost::contains(resolved.written, ":-") && resolved.text.starts_with('-')) {
    value.refuse(
        "${NAME:-default} is the shell's form, and Spring takes the minus sign for a part of the "
        "default; write ${NAME:default}");
  }
  value.refuse(
      "the placeholder resolves to a value that is not valid for this setting; the value is not "
      "shown, in case it is a secret");
}

ImportedSetting setting_from(const Entry& entry, std::string_view setting, std::string text) {
  const Place& place = entry.place;
  ImportedSetting imported{std::string(setting), flag_value(std::move(text), ""),
                           fmt::format("{}:{}", *place.source, place.line)};
  imported.value.place = {place.source, place.line, entry.name_as_written()};
  return imported;
}

void add_within_the_limit(std::vector<std::string>& list, std::string text,
                          const std::string& path) {
  if (std::ranges::count(list, text) > 0 || list.size() > max_warnings) return;
  list.push_back(list.size() < max_warnings
                     ? std::move(text)
                     : path + ": there is more of this kind, which is not shown");
}

}  // namespace

std::string PropertyMapper::choose_consumer(const std::vector<std::string>& all,
                                            const std::optional<Value>& named,
                                            std::string_view plural) {
  if (named) {
    const std::vector<std::string_view> names(all.begin(), all.end());
    import.binding = all[read_choice(*named, "binding", names)];
  } else if (all.size() > 1) {
    throw InputError(fmt::format("{}: this file has several {}; choose one with --binding: {}",
                                 import.path, plural, fmt::join(all, ", ")));
  } else if (!all.empty()) {
    import.binding = all.front();
  }
  return import.binding;
}

bool PropertyMapper::is_given(std::string_view setting) const {
  return last_override(choices_.given, setting) != nullptr;
}

std::optional<ImportedSetting> PropertyMapper::take(std::string_view setting) {
  const auto found = std::ranges::find(import.settings, setting, &ImportedSetting::name);
  if (found == import.settings.end()) return std::nullopt;
  ImportedSetting taken = std::move(*found);
  import.settings.erase(found);
  return taken;
}

void PropertyMapper::set(ImportedSetting setting) {
  take(setting.name);
  import.settings.push_back(std::move(setting));
}

void PropertyMapper::set_default(std::string_view setting, std::string_view value) {
  set({std::string(setting), flag_value(std::string(value), import.path)});
}

void PropertyMapper::set_implied(std::string_view setting, std::string_view value) {
  set({std::string(setting), flag_value(std::string(value), import.path), "default"});
}

void PropertyMapper::set_derived(std::string_view setting, std::string_view value,
                                 const Entry& entry) {
  set(setting_from(entry, setting, std::string(value)));
}

std::optional<bool> PropertyMapper::flag_at(std::string_view key) {
  Value value = flag_value(text_at(key), "");
  if (value.text.empty()) return std::nullopt;
  convert(value, Conversion::flag);
  if (!boost::iequals(value.text, "true") && !boost::iequals(value.text, "false"))
    sources.find(key)->refuse("expected true or false");
  return boost::iequals(value.text, "true");
}

void PropertyMapper::map_unmodelled(const Entry& entry, const DeclaredProperty& property) {
  std::vector<std::string> names;
  const Resolved resolved = sources.resolved(entry, names);
  handled_keys_.insert(names.begin(), names.end());
  std::vector<std::string> usual;
  boost::split(usual, property.usual, boost::is_space());
  const auto is_given_here = [&resolved](const std::string& value) {
    return is_the_same_value(value, resolved.text);
  };
  if (!resolved.missing && (resolved.text.empty() || std::ranges::any_of(usual, is_given_here)))
    return;
  if (property.conversion == Conversion::unmodelled)
    return not_understood(entry, "this is not modelled");
  warn(entry,
       "this is not modelled; it changes only timing or throughput, so the simulation ignores it");
}

void PropertyMapper::map_entry(const Entry& entry, const DeclaredProperty& property) {
  const auto& [key, conversion, setting, usual] = property;
  handled_keys_.insert(entry.key);
  if (conversion == Conversion::irrelevant) return;
  if (setting.empty()) return map_unmodelled(entry, property);

  std::vector<std::string> names;
  const Resolved resolved = sources.resolved(entry, names);
  handled_keys_.insert(names.begin(), names.end());
  ImportedSetting imported = setting_from(entry, setting, resolved.text);
  if (resolved.missing) imported.missing = resolved.why;
  std::erase_if(names, [](const std::string& name) { return !name.starts_with('$'); });
  if (!names.empty()) imported.source += fmt::format(", from {}", fmt::join(names, " and "));

  if (!resolved.missing && resolved.text.empty())
    return warn(entry, "the value is empty, so the simulation ignores this key");
  if (!check_kafkas_own_rules(entry, resolved, conversion, imported)) return;
  // The group's name affects no verdict, so an unusable name is skipped without an error.
  if (setting == "group.name" && (imported.missing || !is_safe_to_print(resolved.text, "._-")))
    return;
  if (setting != "group.name" && !imported.missing) {
    try {
      convert(imported.value, conversion);
      lengthen_a_zero_wait(imported.value, setting);
      validate(imported.value, setting);
    } catch (const InputError&) {
      if (is_given(setting)) return;
      if (boost::contains(entry.value, "${")) refuse_the_placeholder(imported.value, resolved);
      throw;
    }
  }
  set(std::move(imported));
}

std::string PropertyMapper::value_for(const Entry& entry, std::string_view setting) const {
  std::vector<std::string> names;
  try {
    const Resolved resolved = sources.resolved(entry, names);
    if (resolved.missing) return "";
    Value value = flag_value(resolved.text, "");
    if (boost::contains(setting, ".enable.")) convert(value, Conversion::flag);
    validate(value, setting);
    if (setting == "consumer.group.instance.id") return "set";
    return boost::contains(setting, ".enable.") ? boost::to_lower_copy(value.text) : value.text;
  } catch (const InputError& /*refused*/) {
    return "";
  }
}

void PropertyMapper::map_declared(std::string_view prefix,
                                  std::span<const DeclaredProperty> properties) {
  for (const DeclaredProperty& property : properties) {
    const std::string name = fmt::format("{}.{}", prefix, property.key);
    const Entry* entry = sources.find(name);
    if (entry == nullptr && property.conversion != Conversion::irrelevant) {
      const auto is_below = [&name](const Entry& other) {
        return other.variable.empty() && key_below(name, other.key);
      };
      const auto part = std::ranges::find_if(sources.entries(), is_below);
      if (part == sources.entries().end()) continue;
      if (property.setting.empty()) {
        not_understood({{part->place.source, part->place.line, name}, "this is not modelled"});
        leave_alone(name);
        continue;
      }
      part->refuse(fmt::format("{}: expected one value, and not a list or a map", name));
    }
    if (entry == nullptr) continue;
    if (const Entry* overridden = sources.find_in_files(name))
      handled_keys_.insert(overridden->key);
    shows_a_consumer |= prefix.starts_with("spring.kafka.") || prefix.starts_with("spring.cloud.");
    map_entry(*entry, property);
  }
}

void PropertyMapper::map_kafka_properties(std::string_view prefix,
                                          std::span<const DeclaredProperty> own) {
  const auto variable_for = [&](std::string_view name) {
    return sources.variable_for(fmt::format("{}.{}", prefix, name));
  };
  const std::vector<std::string_view> modelled = modelled_properties();
  for (const Entry& entry : sources.entries()) {
    const auto name = key_below(prefix, entry.key);
    if (!name || is_among(own, entry, *name)) continue;
    if (std::ranges::count(modelled, *name) > 0 && variable_for(*name) != nullptr) {
      handled_keys_.insert(entry.key);
    } else if (entry.variable.empty() || !handled_keys_.contains(entry.key)) {
      map_kafka_property(entry, *name);
    }
  }
  for (const std::string_view name : modelled) {
    if (const Entry* variable = variable_for(name)) map_kafka_property(*variable, name);
  }
}

void PropertyMapper::map_kafka_property(const Entry& entry, std::string_view name) {
  const KafkaProperty meaning = classify_property(name, import.dialect == Dialect::librdkafka);
  if (!meaning.conversion) return warn_of_unknown_property(entry, name);
  shows_a_consumer |= !meaning.setting.empty() || name.ends_with("deserializer");
  if (name == "interceptor.classes" && only_observe(entry.value)) {
    handled_keys_.insert(entry.key);
    return;
  }
  map_entry(entry, {name, *meaning.conversion, meaning.setting, meaning.usual});
}

std::string PropertyMapper::text_at(std::string_view key) {
  const Entry* entry = sources.find(key);
  if (entry == nullptr) return "";
  if (const Entry* overridden = sources.find_in_files(key)) handled_keys_.insert(overridden->key);
  return text_of(*entry);
}

std::string PropertyMapper::text_of(const Entry& entry) {
  shows_a_consumer = true;
  handled_keys_.insert(entry.key);
  std::vector<std::string> names;
  const Resolved resolved = sources.resolved(entry, names);
  handled_keys_.insert(names.begin(), names.end());
  if (!resolved.missing) return resolved.text;
  throw InputError(entry.place_with_key().describe(
      resolved.why +
      ". Give the value that the application runs with, in the file or with --env-file"));
}

void PropertyMapper::warn(const Entry& entry, std::string_view cause) {
  handled_keys_.insert(entry.key);
  add_within_the_limit(import.warnings, entry.place_with_key().describe(cause), import.path);
}

void PropertyMapper::not_understood(const Entry& entry, std::string_view cause) {
  handled_keys_.insert(entry.key);
  not_understood({entry.place_with_key(), std::string(cause)});
}

void PropertyMapper::not_understood(const NotUnderstood& part) {
  const std::string& key = part.place.path;
  const auto covers_it = [&key](const std::string& ignored) {
    return !key.empty() &&
           (canonical_key(ignored) == canonical_key(key) || key_below(ignored, key));
  };
  const bool is_ignored = std::ranges::any_of(choices_.ignored_keys, covers_it);
  add_within_the_limit(
      is_ignored ? import.warnings : import.not_understood,
      part.place.describe(is_ignored ? "this is left out, as --ignore asks" : part.cause),
      import.path);
}

void PropertyMapper::refuse_templated_keys() const {
  const auto is_a_section = [](const std::string& key) {
    const std::string last = letters_of(key.substr(key.rfind('.') + 1));
    return std::ranges::count(
               spellings("spring", "kafka", "consumer", "producer", "listener", "properties",
                         "configuration", "stream", "bindings", "binder", "hikari"),
               last) > 0;
  };
  for (const Entry& entry : sources.entries()) {
    const bool is_kafkas =
        entry.key == "spring" ||
        std::ranges::any_of(
            spellings("spring.kafka", "spring.cloud.stream", "spring.datasource", "mp.messaging"),
            [&entry](auto start) { return entry.key.starts_with(start); });
    if (!is_kafkas || !entry.variable.empty()) continue;
    auto token = template_token_in(entry.key);
    if (!token && is_a_section(entry.key)) token = template_token_in(entry.value);
    if (token)
      entry.refuse(*token +
                   " is a part of a template that has not been filled in; give the file that is "
                   "made from it");
  }
}

}  // namespace idemsim::harness::config

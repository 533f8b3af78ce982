// Looks settings up by name, and explains a key that is unknown or is in the wrong section.
#include "harness/format/settings/settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "harness/format/json/readers.hpp"

namespace idemsim::harness {
namespace {

// Real settings that could change a verdict, but that are not simulated.
constexpr auto unmodelled =
    spellings("broker.min.insync.replicas", "broker.unclean.leader.election.enable",
              "broker.log.retention.bytes", "database.isolation");

bool is_section(std::string_view name) {
  return !name.empty() && std::ranges::count(settings(), name, &Setting::section) > 0;
}

// The keys of a section. Those of the top level include the sections.
std::vector<std::string_view> keys_of(std::string_view section) {
  std::vector<std::string_view> keys;
  for (const Setting& setting : settings()) {
    if (setting.section() == section) {
      keys.push_back(setting.key());
    } else if (section.empty() && std::ranges::count(keys, setting.section()) == 0) {
      keys.push_back(setting.section());
    }
  }
  return keys;
}

const Setting& find_key(std::string_view section, std::string_view key, const Place& place) {
  for (const Setting& setting : settings()) {
    if (setting.section() == section && setting.key() == key) return setting;
  }
  if (std::ranges::count(unmodelled, fmt::format("{}.{}", section, key)) > 0) {
    throw InputError(place.describe("this setting is not modelled; remove it"));
  }
  const std::string message = unknown("key", key, keys_of(section));
  for (const Setting& setting : settings()) {
    if (setting.key() != key && setting.name != key) continue;
    const std::string location = setting.section().empty()
                                     ? "at the top level"
                                     : fmt::format("in \"{}\"", setting.section());
    throw InputError(place.describe(
        fmt::format(R"(unknown key "{}"; there is a "{}" {})", key, setting.key(), location)));
  }
  throw InputError(place.describe(message));
}

void read_setting(std::string_view section, const Value& value, Scenario& scenario) {
  const Setting& setting = find_key(section, value.key, value.place);
  if (setting.read != nullptr) setting.read(scenario, value);
}

}  // namespace

const Setting& find_setting(std::string_view name, const Place& place) {
  const std::size_t dot = name.find('.');
  const std::string_view section = name.substr(0, dot);
  if (dot != std::string_view::npos && is_section(section)) {
    return find_key(section, name.substr(dot + 1), place);
  }
  if (is_section(name)) {
    throw InputError(place.describe(fmt::format(
        "\"{0}\" is a section; name one of its keys, as in {0}.{1}", name, keys_of(name).front())));
  }
  std::vector<std::string_view> all;
  for (const Setting& setting : settings()) {
    if (setting.name == name) return setting;
    all.push_back(setting.name);
  }
  throw InputError(place.describe(unknown("setting", name, all)));
}

void read_settings(const Value& root, Scenario& scenario) {
  for (const Value& member : root.items) {
    if (!is_section(member.key)) {
      read_setting("", member, scenario);
      continue;
    }
    require_object(member);
    for (const Value& value : member.items) read_setting(member.key, value, scenario);
  }
}

}  // namespace idemsim::harness

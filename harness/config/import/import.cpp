// Detects a configuration file's dialect, imports its settings, and merges them with a scenario's
// settings and with --set.
#include "harness/config/import/import.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::harness::config {
namespace {

Dialect dialect_of(PropertyMapper& mapper, const Choices& choices) {
  const Sources& sources = mapper.sources;
  if (choices.dialect) return *choices.dialect;
  if (!consumer_bindings(sources, choices.binding).empty()) return Dialect::cloud_stream;
  if (sources.has_keys_below("spring.cloud.stream.kafka.binder") &&
      !sources.has_keys_below("spring.kafka.listener") &&
      !sources.has_keys_below("spring.cloud.stream.bindings")) {
    return Dialect::cloud_stream;
  }
  if (sources.has_keys_below("mp.messaging") || sources.has_keys_below("quarkus"))
    return Dialect::quarkus;
  if (sources.has_keys_below("micronaut")) return Dialect::micronaut;
  if (sources.has_keys_below("spring")) return Dialect::spring;
  return sources.has_keys_below("kafka.consumers.default") ? Dialect::micronaut
                                                           : guess_plain_client(mapper);
}

std::string client_kind_of(Dialect dialect) {
  if (dialect == Dialect::spring || dialect == Dialect::cloud_stream) return "spring";
  return dialect == Dialect::librdkafka ? "librdkafka" : "java";
}

// Returns the value that the scenario file itself gives to a setting, or null.
const Value* scenario_value(const ScenarioFile& file, std::string_view name) {
  const Value* section = file.root().find(name.substr(0, name.find('.')));
  return section == nullptr ? nullptr : section->find(name.substr(name.find('.') + 1));
}

const Value* last_override(std::span<const Override> overrides, std::string_view name) {
  const Value* last = nullptr;
  for (const auto& [section, value, is_default] : overrides) {
    if (fmt::format("{}.{}", section, value.key) == name) last = &value;
  }
  return last;
}

// Whether a later override replaces this imported setting, or makes it invalid by choosing another
// client, group protocol or commit mode.
bool is_overridden(const ImportedSetting& setting, std::span<const Override> later) {
  if (last_override(later, setting.name) != nullptr) return true;
  const std::string_view key = std::string_view(setting.name).substr(setting.name.find('.') + 1);
  if (const Value* kind = last_override(later, "client.kind"); kind != nullptr) {
    const auto foreign = keys_foreign_to(read_enum<kafka::ClientKind>(*kind, "client"));
    if (std::ranges::count(foreign, key) > 0) return true;
  }
  if (const Value* protocol = last_override(later, "consumer.group.protocol");
      protocol != nullptr) {
    const auto classic = keys_of_the_classic_protocol();
    if (is_word(*protocol, "consumer") ? std::ranges::count(classic, key) > 0
                                       : key == "group.remote.assignor") {
      return true;
    }
  }
  return key == "enable.auto.commit" && last_override(later, "client.commit") != nullptr;
}

// Keeps enable.auto.commit and the commit mode consistent. A configuration file says whether
// auto-commit is on, but only the application's code says how it commits when it is off.
void reconcile_commit_settings(std::vector<Override>& all, const ScenarioFile& file,
                               const std::string& path) {
  const auto add = [&](std::string_view name, std::string text) {
    all.push_back(make_override(name, flag_value(std::move(text), path)));
  };
  constexpr std::string_view auto_commit = "consumer.enable.auto.commit";
  const Value* automatic = last_override(all, auto_commit);
  if (is_word(*last_override(all, "client.kind"), "spring")) {
    const bool acks = last_override(all, "client.ack_mode") != nullptr;
    if (acks && automatic == nullptr && scenario_value(file, auto_commit) != nullptr)
      add(auto_commit, "false");
    return;
  }
  if (last_override(all, "client.commit") != nullptr) return;
  const Value* mode = scenario_value(file, "client.commit");
  const bool commits_manually = mode != nullptr && !is_word(*mode, "auto");
  if (automatic == nullptr) automatic = scenario_value(file, auto_commit);
  if (automatic == nullptr || read_bool(*automatic) != commits_manually) return;
  add("client.commit", commits_manually ? "auto" : std::string(assumed_commit));
}

}  // namespace

const ImportedSetting* Import::find(std::string_view name) const {
  const auto found = std::ranges::find(settings, name, &ImportedSetting::name);
  return found == settings.end() ? nullptr : &*found;
}

std::vector<Override> Import::under(const ScenarioFile& file,
                                    std::span<const Override> later) const {
  std::vector<Override> all;
  for (const ImportedSetting& setting : settings) {
    if (is_overridden(setting, later)) continue;
    if (setting.source.empty() && scenario_value(file, setting.name) != nullptr) continue;
    if (setting.missing) {
      setting.value.refuse(fmt::format(
          "${{{}}} has no value; set it as an environment variable, or add --set {}=VALUE",
          *setting.missing, setting.name));
    }
    all.push_back(make_override(setting.name, setting.value));
    all.back().is_default = setting.source.empty();
  }
  all.insert(all.end(), later.begin(), later.end());
  reconcile_commit_settings(all, file, path);
  return all;
}

Import import_file(const std::string& path, const Choices& choices) {
  Sources sources(path, choices.profiles, choices.environment, choices.variables_file);
  Import import{path, {}, sources.active_profiles, sources.inactive, "", {}, sources.warnings};
  PropertyMapper mapper(sources, choices.given, import);
  import.dialect = dialect_of(mapper, choices);
  if (import.dialect == Dialect::cloud_stream) {
    map_cloud_stream(mapper, choices.binding);
  } else if (import.dialect == Dialect::quarkus) {
    map_quarkus(mapper, choices.binding);
  } else if (import.dialect == Dialect::micronaut) {
    map_micronaut(mapper, choices.binding);
  } else if (choices.binding) {
    choices.binding->refuse(path + " has no Spring Cloud Stream bindings; remove --binding");
  } else if (import.dialect == Dialect::spring) {
    map_spring(mapper);
  } else {
    map_plain_client(mapper);
  }
  mapper.finish();

  import.settings.insert(import.settings.begin(),
                         {"client.kind", flag_value(client_kind_of(import.dialect), path), path});
  return import;
}

}  // namespace idemsim::harness::config

// Detects a configuration file's dialect, imports its settings, and merges them with a scenario's
// settings and with --set.
#include "harness/config/import/import.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"
#include "harness/format/settings/settings.hpp"
#include "scenarios/embedded.hpp"

namespace idemsim::harness::config {
namespace {

Dialect dialect_of(PropertyMapper& mapper, const std::optional<Value>& binding) {
  const Sources& sources = mapper.sources;
  if (!consumer_bindings(sources, binding).empty()) return Dialect::cloud_stream;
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
  all.back().is_default = mode == nullptr;
}

bool is_built_in(const ScenarioFile& file) {
  return std::ranges::count(scenarios::embedded(), file.source(), &Embedded::name) > 0 &&
         !is_a_file(file.source());
}

// A scenario such as `baseline` retries without limit, so that a failure is the handler's own. The
// application of a configuration file does not, unless somebody says so.
void restore_the_default_error_policy(std::vector<Override>& all, const ScenarioFile& file,
                                      const std::string& path) {
  const Value* attempts = last_override(all, "client.max_attempts");
  // Unlimited attempts with no wait between them would be a busy loop.
  if (attempts != nullptr && is_word(*attempts, "unlimited")) return;
  const Value* retry = last_override(all, "client.retry");
  const bool has_topics = retry != nullptr && is_word(*retry, "topics");
  std::vector<Override> defaults;
  for (const auto& [name, with_topics] : {std::pair{"client.max_attempts", "3"},
                                          {"client.backoff", "1s"},
                                          {"client.backoff_multiplier", "1"},
                                          {"client.backoff_max", "30s"},
                                          {"client.retry", "topics"},
                                          {"client.on_exhausted", "dead-letter"}}) {
    if (scenario_value(file, name) == nullptr || last_override(all, name) != nullptr) continue;
    Value value = flag_value(with_topics, path);
    if (!has_topics) value.text = find_setting(name, value.place).default_value;
    defaults.push_back(make_override(name, std::move(value)));
    defaults.back().is_default = true;
  }
  all.insert(all.begin() + 1, defaults.begin(), defaults.end());
}

void refuse_missing_values(const std::vector<const ImportedSetting*>& settings) {
  std::vector<const ImportedSetting*> sorted = settings;
  std::ranges::stable_sort(sorted, {},
                           [](const ImportedSetting* each) { return each->value.place.line; });
  std::vector<std::string> causes;
  std::vector<std::string> flags;
  for (const ImportedSetting* setting : sorted) {
    std::string cause = setting->value.place.describe(*setting->missing);
    if (std::ranges::count(causes, cause) == 0) causes.push_back(std::move(cause));
    flags.push_back(fmt::format("--set {}=VALUE", setting->name));
  }
  if (causes.empty()) return;
  throw InputError(
      fmt::format("{}. Give the values that the application runs with, in the file or with "
                  "--env-file, or add {}",
                  fmt::join(causes, ". "), fmt::join(flags, " ")));
}

// Each of these keys turns on a source of properties that is not among the files.
void note_remote_sources(PropertyMapper& mapper) {
  for (const std::string_view key : spellings(
           "quarkus.config.locations", "smallrye.config.locations",
           "quarkus.spring-cloud-config.enabled", "quarkus.kubernetes-config.enabled",
           "quarkus.consul-config.enabled", "micronaut.config-client.enabled",
           "micronaut.config.files", "micronaut.config.import", "spring.cloud.bootstrap.enabled")) {
    const Entry* entry = mapper.sources.find(key);
    if (entry != nullptr && !entry->value.empty() && !is_the_same_value(entry->value, "false"))
      mapper.not_understood(*entry, "the properties from this source were not read");
  }
}

}  // namespace

const ImportedSetting* Import::find(std::string_view name) const {
  const auto found = std::ranges::find(settings, name, &ImportedSetting::name);
  return found == settings.end() ? nullptr : &*found;
}

std::vector<Override> Import::under(const ScenarioFile& file,
                                    std::span<const Override> later) const {
  const bool is_the_users = !is_built_in(file);
  std::vector<Override> all;
  std::vector<const ImportedSetting*> missing;
  for (const ImportedSetting& setting : settings) {
    if (is_overridden(setting, later)) continue;
    if (setting.source.empty() && is_the_users && scenario_value(file, setting.name) != nullptr)
      continue;
    if (setting.missing) missing.push_back(&setting);
    all.push_back(make_override(setting.name, setting.value));
    all.back().is_default = setting.source.empty();
  }
  refuse_missing_values(missing);
  all.insert(all.end(), later.begin(), later.end());
  if (!is_the_users) restore_the_default_error_policy(all, file, path);
  reconcile_commit_settings(all, file, path);
  return all;
}

bool keeps_its_error_policy(const ScenarioFile& file, std::span<const Override> overrides) {
  return std::ranges::any_of(
      spellings("client.max_attempts", "client.on_exhausted"), [&](std::string_view name) {
        return scenario_value(file, name) != nullptr && last_override(overrides, name) == nullptr;
      });
}

Import import_file(const std::string& path, const Choices& choices) {
  Sources sources(path, {choices.profiles, choices.environment, choices.variables_file,
                         choices.binding ? choices.binding->text : ""});
  Import import{.path = path,
                .profiles = sources.active_profiles,
                .inactive_profiles = sources.inactive,
                .warnings = sources.warnings,
                .container = sources.container};
  std::optional<Value> binding = choices.binding;
  if (binding && binding->text == sources.container) binding.reset();
  PropertyMapper mapper(sources, choices, import);
  for (const NotUnderstood& part : sources.not_understood) mapper.not_understood(part);
  note_remote_sources(mapper);
  mapper.refuse_templated_keys();
  import.dialect = choices.dialect ? *choices.dialect : dialect_of(mapper, binding);
  if (import.dialect == Dialect::cloud_stream) {
    map_cloud_stream(mapper, binding);
  } else if (import.dialect == Dialect::quarkus) {
    map_quarkus(mapper, binding);
  } else if (import.dialect == Dialect::micronaut) {
    map_micronaut(mapper, binding);
  } else if (binding) {
    binding->refuse(path +
                    " has no Spring Cloud Stream bindings and no such container; remove --binding");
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

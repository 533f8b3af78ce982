#include "harness/config/import/import.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "harness/config/import/property_mapper.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/format/scenario/parts.hpp"

namespace idemsim::harness::config {
namespace {

bool has_keys_below(const Sources& sources, std::string_view prefix) {
  return std::ranges::any_of(sources.entries(), [prefix](const Entry& entry) {
    return below(prefix, entry.key).has_value();
  });
}

Dialect dialect_of(Binder& binder, const Choices& choices) {
  if (choices.dialect) return *choices.dialect;
  if (!consumer_bindings(binder.sources).empty()) return Dialect::cloud_stream;
  if (has_keys_below(binder.sources, "spring.cloud.stream.kafka.binder") &&
      !has_keys_below(binder.sources, "spring.kafka.listener")) {
    return Dialect::cloud_stream;
  }
  return has_keys_below(binder.sources, "spring") ? Dialect::spring : plain_dialect(binder);
}

// The last word on a setting before a configuration is laid over the file, or after.
const Value* in_file(const ScenarioFile& file, std::string_view name) {
  const Value* section = file.root().find(name.substr(0, name.find('.')));
  return section == nullptr ? nullptr : section->find(name.substr(name.find('.') + 1));
}

const Value* among(std::span<const Override> overrides, std::string_view name) {
  const Value* last = nullptr;
  for (const auto& [section, value] : overrides) {
    if (fmt::format("{}.{}", section, value.key) == name) last = &value;
  }
  return last;
}

// Whether something that wins over the file leaves no room for this setting of it.
bool is_displaced(const Imported& setting, std::span<const Override> later) {
  if (among(later, setting.name) != nullptr) return true;
  const std::string_view key = std::string_view(setting.name).substr(setting.name.find('.') + 1);
  if (const Value* kind = among(later, "client.kind"); kind != nullptr) {
    const auto foreign = keys_foreign_to(read_enum<kafka::ClientKind>(*kind, "client"));
    if (std::ranges::count(foreign, key) > 0) return true;
  }
  if (const Value* protocol = among(later, "consumer.group.protocol"); protocol != nullptr) {
    const auto classic = keys_of_the_classic_protocol();
    if (is_word(*protocol, "consumer") ? std::ranges::count(classic, key) > 0
                                       : key == "group.remote.assignor") {
      return true;
    }
  }
  return key == "enable.auto.commit" && among(later, "client.commit") != nullptr;
}

// How a hand-written poll loop commits is in its code. The file says only whether it must.
void settle_commits(std::vector<Override>& all, const ScenarioFile& file, const std::string& path) {
  const auto add = [&](std::string_view name, std::string text) {
    all.push_back(make_override(name, flag_value(std::move(text), path)));
  };
  constexpr std::string_view auto_commit = "consumer.enable.auto.commit";
  const Value* automatic = among(all, auto_commit);
  if (is_word(*among(all, "client.kind"), "spring")) {
    const bool acks = among(all, "client.ack_mode") != nullptr;
    if (acks && automatic == nullptr && in_file(file, auto_commit) != nullptr)
      add(auto_commit, "false");
    return;
  }
  if (among(all, "client.commit") != nullptr) return;
  const Value* mode = in_file(file, "client.commit");
  const bool by_hand = mode != nullptr && !is_word(*mode, "auto");
  if (automatic == nullptr) automatic = in_file(file, auto_commit);
  if (automatic == nullptr || read_bool(*automatic) != by_hand) return;
  add("client.commit", by_hand ? "auto" : std::string(assumed_commit));
}

}  // namespace

const Imported* Import::find(std::string_view name) const {
  const auto found = std::ranges::find(settings, name, &Imported::name);
  return found == settings.end() ? nullptr : &*found;
}

std::vector<Override> Import::under(const ScenarioFile& file,
                                    std::span<const Override> later) const {
  std::vector<Override> all;
  for (const Imported& setting : settings) {
    if (is_displaced(setting, later)) continue;
    if (setting.source.empty() && in_file(file, setting.name) != nullptr) continue;
    if (setting.missing) {
      setting.value.refuse(
          fmt::format("${{{}}} has no value; set it in the environment, or give --set {}=VALUE",
                      *setting.missing, setting.name));
    }
    all.push_back(make_override(setting.name, setting.value));
  }
  all.insert(all.end(), later.begin(), later.end());
  settle_commits(all, file, path);
  return all;
}

Import import_file(const std::string& path, const Choices& choices) {
  const Sources sources(path, choices.profiles, choices.environment);
  Import import{path, {}, sources.active_profiles, sources.inactive, "", {}, sources.warnings};
  Binder binder(sources, import);
  import.dialect = dialect_of(binder, choices);
  if (choices.binding && import.dialect != Dialect::cloud_stream)
    choices.binding->refuse(path + " has no Spring Cloud Stream bindings");

  if (import.dialect == Dialect::spring) {
    bind_spring(binder);
  } else if (import.dialect == Dialect::cloud_stream) {
    bind_cloud_stream(binder, choices.binding);
  } else {
    bind_plain(binder);
  }
  binder.finish();

  const std::string_view kind =
      import.dialect == Dialect::cloud_stream ? "spring" : name_of(import.dialect);
  import.settings.insert(import.settings.begin(),
                         {"client.kind", flag_value(std::string(kind), path), path});
  return import;
}

}  // namespace idemsim::harness::config

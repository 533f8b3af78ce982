// Chooses the consumer among the containers of a manifest. The settings of two services must never
// be mixed.
#include "harness/config/syntax/manifest.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/ranges.h>

#include "harness/config/syntax/placeholders.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/readers.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

/// How clearly a key shows a consumer.
enum class Evidence : std::uint8_t { none, producer, mentions_kafka, framework, consumer };

Evidence evidence_in(const Entry& entry) {
  const std::string key = letters_of(entry.key);
  const auto starts_with_any = [&key](Words starts) {
    return std::ranges::any_of(starts, [&key](auto start) { return key.starts_with(start); });
  };
  const auto has_any = [&key](Words parts) {
    return std::ranges::any_of(parts, [&key](auto part) { return boost::contains(key, part); });
  };
  const bool is_a_frameworks = starts_with_any(
      spellings("springkafka", "springcloudstream", "mpmessaging", "kafkaconsumers"));
  if (!is_a_frameworks && !has_any(spellings("kafka")) && key != "groupid") return Evidence::none;
  if (has_any(spellings("producer", "outgoing", "out0", "kafkatemplate")))
    return Evidence::producer;
  const bool consumes =
      has_any(spellings("consumer", "kafkalistener", "kafkaretry", "incoming", "in0", "group"));
  if (is_a_frameworks) return consumes ? Evidence::consumer : Evidence::framework;
  return consumes ? Evidence::framework : Evidence::mentions_kafka;
}

// Returns the strongest evidence, and the first entry that gives it.
std::pair<Evidence, const Entry*> evidence_in(const ConfigFile& file) {
  std::pair<Evidence, const Entry*> best{Evidence::none, nullptr};
  bool produces = false;
  const auto weigh = [&](const Document& document) {
    for (const Entry& entry : document) {
      const Evidence evidence = evidence_in(entry);
      produces = produces || evidence == Evidence::producer;
      if (evidence > best.first) best = {evidence, &entry};
    }
  };
  std::ranges::for_each(file.documents, weigh);
  for (const Document* each : {&file.variables, &file.arguments, &file.other_keys}) weigh(*each);
  if (produces && best.first != Evidence::consumer) best.first = Evidence::producer;
  return best;
}

// The broker, its tools and its web pages have variables that mention Kafka too.
bool belongs_to_kafka_itself(const ConfigFile& container) {
  const auto is_kafkas = [](const Entry& entry) {
    const std::string& name = entry.variable;
    return name.ends_with("_LISTENERS") || name.ends_with("_BROKER_ID") ||
           name.ends_with("_PROCESS_ROLES") || boost::contains(name, "ZOOKEEPER") ||
           name.starts_with("KAFKA_CLUSTERS_") || name.starts_with("CONNECT_GROUP_ID");
  };
  return std::ranges::any_of(container.variables, is_kafkas) &&
         evidence_in(container).first != Evidence::consumer;
}

const ConfigFile* the_consumer(const std::vector<ConfigFile>& candidates,
                               const Surroundings& surroundings) {
  for (const std::string& name : {surroundings.container, surroundings.application}) {
    const auto named = std::ranges::find(candidates, name, &ConfigFile::container);
    if (!name.empty() && named != candidates.end()) return &*named;
  }
  if (candidates.size() == 1) return candidates.data();

  std::vector<const ConfigFile*> best;
  Evidence strongest = Evidence::producer;
  for (const ConfigFile& candidate : candidates) {
    const Evidence evidence = evidence_in(candidate).first;
    if (evidence > strongest) best.clear();
    strongest = std::max(strongest, evidence);
    if (evidence == strongest) best.push_back(&candidate);
  }
  if (best.size() <= 1) return best.empty() ? nullptr : best.front();
  std::vector<std::string_view> names;
  names.reserve(best.size());
  for (const ConfigFile* each : best) names.emplace_back(each->container);
  evidence_in(*best[1]).second->refuse(
      fmt::format("this container or ConfigMap has settings for Kafka, and so has the one at line "
                  "{}; choose one with --binding: {}",
                  evidence_in(*best[0]).second->place.line, fmt::join(names, ", ")));
}

}  // namespace

Part::Part(const Document& document) {
  for (const Entry& entry : document) entries_.emplace(entry.key, entry);
}

const Entry* Part::find(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::string Part::text(const std::string& key) const {
  const Entry* entry = find(key);
  return entry == nullptr ? "" : entry->value;
}

Part Part::below(const std::string& key) const {
  Part part;
  for (auto next = entries_.lower_bound(key);
       next != entries_.end() && next->first.starts_with(key); ++next) {
    std::string rest = next->first.substr(key.size());
    if (!rest.empty() && !rest.starts_with('.') && !rest.starts_with('[')) continue;
    if (rest.starts_with('.')) rest.erase(0, 1);
    part.entries_.emplace(rest, next->second).first->second.key = rest;
  }
  return part;
}

std::vector<Part> Part::items(const std::string& key) const {
  std::vector<Part> all;
  for (Part item = below(key + "[0]"); !item.empty();
       item = below(fmt::format("{}[{}]", key, all.size())))
    all.push_back(item);
  return all;
}

Document Part::entries() const {
  Document all;
  for (const auto& [key, entry] : entries_) all.push_back(entry);
  std::ranges::stable_sort(all, {}, [](const Entry& entry) { return entry.place.line; });
  return all;
}

std::optional<Entry> named_variable(const Part& item) {
  const Entry* name = item.find("name");
  if (name == nullptr) return std::nullopt;
  Entry variable = variable_entry(name->value, item.text("value"), name->place);
  if (item.below("valueFrom").empty()) return variable;
  variable.unknown =
      has_no_value(name->value) + " here, because it comes from a Secret, a ConfigMap or the pod";
  // These fields differ from pod to pod, whatever the variable is called.
  const std::string field = item.text("valueFrom.fieldRef.fieldPath");
  if (field == "metadata.name" || field == "metadata.uid" || field == "status.podIP")
    variable.value = "${POD_NAME}";
  return variable;
}

Document variables_in(const Part& block) {
  Document variables;
  const std::vector<Part> items = block.items("");
  for (const Entry& entry : items.empty() ? block.entries() : Document()) {
    if (entry.key.empty()) continue;
    variables.push_back(variable_entry(entry.key, entry.value, entry.place));
    variables.back().is_null = entry.is_null;
  }
  for (const Part& item : items) {
    if (const Entry* line = item.find("")) {
      const std::size_t equals = line->value.find('=');
      const bool is_bare = equals == std::string::npos;
      variables.push_back(variable_entry(line->value.substr(0, equals),
                                         is_bare ? "" : line->value.substr(equals + 1),
                                         line->place));
      variables.back().is_null = is_bare;
    } else if (const auto variable = named_variable(item)) {
      variables.push_back(*variable);
    }
  }
  return variables;
}

bool names_an_application_file(const std::string& name) {
  const std::string stem = name.substr(0, name.rfind('.'));
  return (stem == "application" || stem.starts_with("application-")) &&
         (name.ends_with(".yml") || name.ends_with(".yaml") || name.ends_with(".properties"));
}

void read_embedded_file(const std::string& name, const Entry& text, ConfigFile& into) {
  const bool is_the_applications = names_an_application_file(name);
  if (!is_the_applications && !boost::icontains(text.value, "kafka") &&
      !boost::contains(text.value, "group.id") && !boost::contains(text.value, "stream"))
    return;
  ConfigFile file;
  try {
    // The blank lines keep the line numbers those of the manifest.
    const int lines_above = text.place.line - (boost::contains(text.value, "\n") ? 0 : 1);
    file.documents =
        parse_by_name(name, std::string(lines_above, '\n') + text.value, *text.place.source);
  } catch (const InputError& /*another_syntax*/) {
    if (is_the_applications) throw;
  }
  if (!is_the_applications) {
    const auto is_a_clients = [](const Entry& entry) {
      return entry.key == "group.id" || key_below("spring", entry.key) ||
             key_below("mp.messaging", entry.key);
    };
    const auto has_a_client = [&](const Document& each) {
      return std::ranges::any_of(each, is_a_clients);
    };
    if (std::ranges::none_of(file.documents, has_a_client)) return;
    if (!into.documents.empty()) {
      return into.not_understood.push_back(
          {{text.place.source, text.place.line, name},
           "this file was not read, because another one beside it configures the application too"});
    }
  }
  constexpr std::string_view with_a_profile = "application-";
  const bool is_for_a_profile = name.starts_with(with_a_profile);
  for (Document& document : file.documents) {
    if (!is_for_a_profile) break;
    document.push_back({"spring.config.activate.on-profile",
                        name.substr(0, name.rfind('.')).substr(with_a_profile.size()), text.place});
  }
  into.documents.insert(is_for_a_profile ? into.documents.end() : into.documents.begin(),
                        file.documents.begin(), file.documents.end());
}

void note_mounted_files(const Entry& path, const std::string& key, ConfigFile& container) {
  std::vector<std::string> parts;
  boost::split(parts, path.value, boost::is_any_of(":"));
  const auto is_read_by_spring = [](const std::string& part) {
    return (part.starts_with('/') && (part.ends_with("/config") || part.ends_with("/config/"))) ||
           names_an_application_file(part.substr(part.rfind('/') + 1));
  };
  if (!container.documents.empty() || std::ranges::none_of(parts, is_read_by_spring)) return;
  container.not_understood.push_back(
      {{path.place.source, path.place.line, key},
       "the files of this volume were not read (give the application's own file, and this one "
       "with --env-file)"});
}

std::optional<ConfigFile> read_manifest(const std::vector<Document>& documents,
                                        const Surroundings& surroundings) {
  ConfigFile::Kind kind = ConfigFile::Kind::kubernetes;
  std::optional<Manifest> manifest = read_kubernetes(documents, surroundings);
  if (!manifest) {
    kind = ConfigFile::Kind::compose;
    manifest = read_compose(documents, surroundings);
  }
  if (!manifest) {
    kind = ConfigFile::Kind::helm_values;
    manifest = read_helm_values(documents);
  }
  if (!manifest) return std::nullopt;

  std::erase_if(manifest->containers, belongs_to_kafka_itself);
  const ConfigFile* container = the_consumer(manifest->containers, surroundings);
  ConfigFile file = container != nullptr ? *container : ConfigFile();
  if (const ConfigFile* files =
          file.documents.empty() ? the_consumer(manifest->unmounted, surroundings) : nullptr) {
    file.documents = files->documents;
    file.not_understood.insert(file.not_understood.end(), files->not_understood.begin(),
                               files->not_understood.end());
    if (file.container.empty() || files->container == surroundings.container)
      file.container = files->container;
  }
  file.kind = kind;
  return file;
}

}  // namespace idemsim::harness::config

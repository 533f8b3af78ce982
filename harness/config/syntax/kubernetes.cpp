// Finds each container's variables, arguments and files in a Kubernetes manifest. Of a Secret, only
// the keys are read.
#include <algorithm>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/manifest.hpp"
#include "harness/config/syntax/substitution.hpp"

namespace idemsim::harness::config {
namespace {

// `kubectl get -o yaml` writes one List, and an OpenShift Template has objects.
std::vector<Part> kubernetes_objects(const std::vector<Document>& documents) {
  std::vector<Part> objects;
  for (const Document& document : documents) {
    const Part root(document);
    if (root.find("kind") == nullptr) continue;
    for (const char* list : {"items", "objects"})
      std::ranges::move(root.items(list), std::back_inserter(objects));
    const auto has = [&root](const char* key) { return !root.below(key).empty(); };
    if (std::ranges::any_of(std::array{"apiVersion", "data", "stringData", "spec"}, has))
      objects.push_back(root);
  }
  return objects;
}

bool is_a_file_name(const std::string& name, const Entry& entry) {
  const auto has_extension = [&name](const char* extension) { return name.ends_with(extension); };
  return std::ranges::any_of(std::array{".yml", ".yaml", ".properties"}, has_extension) ||
         (boost::contains(name, ".") && boost::contains(entry.value, "\n"));
}

class KubernetesReader {
 public:
  KubernetesReader(const std::vector<Part>& objects, const Surroundings& surroundings)
      : surroundings_(surroundings) {
    for (const Part& object : objects) {
      if (object.text("kind") == "ConfigMap") read_config_map(object);
      if (object.text("kind") == "Secret") read_secret(object);
    }
    for (const Part& object : objects) {
      for (const char* path :
           {"spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"}) {
        const Part pod = object.below(path);
        for (const Part& container : pod.items("containers"))
          manifest.containers.push_back(read_container(container, pod));
      }
    }
    for (auto& [name, data] : data_) {
      if (!name.starts_with("ConfigMap/")) continue;
      if (!mounted_.contains(name) && !data.documents.empty()) manifest.unmounted.push_back(data);
      if (used_as_variables_.contains(name) || mounted_.contains(name) || data.variables.empty())
        continue;
      ConfigFile& alone = manifest.containers.emplace_back(
          ConfigFile{.variables = data.variables, .container = data.container});
      read_arguments(alone, {});
    }
  }

  Manifest manifest;

 private:
  void read_config_map(const Part& object) {
    ConfigFile& map = data_["ConfigMap/" + object.text("metadata.name")];
    map.container = object.text("metadata.name");
    Document entries = object.below("data").entries();
    std::ranges::stable_partition(entries, names_an_application_file, &Entry::key);
    for (const Entry& entry : entries) {
      if (boost::icontains(entry.key + ".", ".env.")) {
        const Document variables =
            parse_env(std::string(entry.place.line, '\n') + entry.value, *entry.place.source);
        map.variables.insert(map.variables.end(), variables.begin(), variables.end());
      } else if (is_a_file_name(entry.key, entry)) {
        read_embedded_file(entry.key, entry, map);
      } else {
        map.variables.push_back(variable_entry(entry.key, entry.value, entry.place));
      }
    }
    note_unread_files(object.below("binaryData"), "binaryData is not decoded", map);
  }

  void read_secret(const Part& object) {
    ConfigFile& secret = data_["Secret/" + object.text("metadata.name")];
    for (const char* section : {"data", "stringData"}) {
      note_unread_files(object.below(section), "idemsim never reads a Secret", secret);
      for (const Entry& entry : object.below(section).entries()) {
        secret.variables.push_back(variable_entry(entry.key, "", entry.place));
        secret.variables.back().unknown = "the value is in a Secret, which idemsim never reads";
      }
    }
  }

  static void note_unread_files(const Part& files, std::string_view why, ConfigFile& into) {
    for (const Entry& entry : files.entries()) {
      if (!names_an_application_file(entry.key)) continue;
      into.not_understood.push_back(
          {entry.place_with_key(), fmt::format("this file was not read, because {}", why)});
    }
  }

  ConfigFile read_container(const Part& container, const Part& pod) {
    ConfigFile file{.container = container.text("name")};
    Substitution substitution(Substitution::Syntax::kubernetes);
    // Kubernetes lets `env` win over `envFrom`.
    for (const Part& source : container.items("envFrom")) add_variables_from(source, file);
    for (const Entry& variable : file.variables) substitution.define(variable);
    for (const Part& item : container.items("env")) {
      if (const auto variable = variable_of(item)) {
        file.variables.push_back(substitution.applied_to(*variable));
        substitution.define(file.variables.back());
      }
    }
    Document command;
    for (const char* key : {"command", "args"}) {
      for (const Entry& word : container.below(key).entries())
        command.push_back(substitution.applied_to(word));
    }
    read_arguments(file, command);
    add_mounted_files(container, pod, file);
    return file;
  }

  void add_variables_from(const Part& source, ConfigFile& container) {
    for (const auto& [kind, key] :
         {std::pair{"ConfigMap", "configMapRef.name"}, {"Secret", "secretRef.name"}}) {
      const Entry* reference = source.find(key);
      if (reference == nullptr) continue;
      const auto found = data_.find(fmt::format("{}/{}", kind, reference->value));
      if (found == data_.end()) {
        container.not_understood.push_back(
            {{reference->place.source, reference->place.line, fmt::format("envFrom.{}", key)},
             fmt::format("this {} is not in the file, so its variables are not known", kind)});
        continue;
      }
      used_as_variables_.insert(found->first);
      for (const Entry& each : found->second.variables) {
        container.variables.push_back(
            variable_entry(source.text("prefix") + each.variable, each.value, each.place));
        container.variables.back().unknown = each.unknown;
      }
    }
  }

  std::optional<Entry> variable_of(const Part& item) {
    std::optional<Entry> variable = named_variable(item);
    const Part reference = item.below("valueFrom.configMapKeyRef");
    const auto map = data_.find("ConfigMap/" + reference.text("name"));
    if (!variable || reference.empty() || map == data_.end()) return variable;
    used_as_variables_.insert(map->first);
    for (const Entry& each : map->second.variables) {
      if (each.variable == reference.text("key"))
        return variable_entry(variable->variable, each.value, each.place);
    }
    return variable;
  }

  void add_mounted_files(const Part& container, const Part& pod, ConfigFile& file) {
    std::map<std::string, std::string> sources;
    for (const Part& volume : pod.items("volumes")) {
      const std::string secret = volume.text("secret.secretName");
      sources[volume.text("name")] =
          secret.empty() ? "ConfigMap/" + volume.text("configMap.name") : "Secret/" + secret;
    }
    Document unknown_paths;
    for (const Part& mount : container.items("volumeMounts")) {
      const auto found = data_.find(sources[mount.text("name")]);
      if (found == data_.end()) {
        if (const Entry* path = mount.find("mountPath")) unknown_paths.push_back(*path);
        continue;
      }
      const ConfigFile& data = found->second;
      mounted_.insert(found->first);
      file.documents.insert(file.documents.end(), data.documents.begin(), data.documents.end());
      file.not_understood.insert(file.not_understood.end(), data.not_understood.begin(),
                                 data.not_understood.end());
      // Spring reads such a volume as a config tree, in which each file's name is a key.
      Document properties;
      for (const Entry& each : data.variables) {
        if (each.unknown.empty() && boost::contains(each.variable, "."))
          properties.push_back({each.variable, each.value, each.place});
      }
      if (!properties.empty()) file.documents.push_back(std::move(properties));
    }
    for (const Entry& path : unknown_paths) {
      if (surroundings_.is_the_only_file) note_mounted_files(path, "volumeMounts", file);
    }
  }

  const Surroundings& surroundings_;
  /// By kind and name, as in "ConfigMap/billing".
  std::map<std::string, ConfigFile> data_;
  std::set<std::string> used_as_variables_;
  std::set<std::string> mounted_;
};

}  // namespace

std::optional<Manifest> read_kubernetes(const std::vector<Document>& documents,
                                        const Surroundings& surroundings) {
  const std::vector<Part> objects = kubernetes_objects(documents);
  if (objects.empty()) return std::nullopt;
  return KubernetesReader(objects, surroundings).manifest;
}

}  // namespace idemsim::harness::config

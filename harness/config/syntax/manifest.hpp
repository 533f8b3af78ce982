// What the readers of Kubernetes manifests, Compose files and Helm values share.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/config/syntax/config_file.hpp"

namespace idemsim::harness::config {

/// The entries of one part of a manifest, by their keys within that part.
class Part {
 public:
  Part() = default;
  explicit Part(const Document& document);

  /// Null if there is none.
  const Entry* find(const std::string& key) const;
  std::string text(const std::string& key) const;
  /// The part under a key. The items of a list have keys such as "[0].name".
  Part below(const std::string& key) const;
  /// The items of the list under a key, in order. A plain item has the key "".
  std::vector<Part> items(const std::string& key) const;
  /// In file order. Each entry's `key` is its key within this part.
  Document entries() const;
  bool empty() const { return entries_.empty(); }

 private:
  std::map<std::string, Entry> entries_;
};

struct Manifest {
  std::vector<ConfigFile> containers;
  /// The files of each ConfigMap that no container here is known to mount.
  std::vector<ConfigFile> unmounted;
};

/// Each is empty if the documents are of another kind.
std::optional<Manifest> read_kubernetes(const std::vector<Document>& documents,
                                        const Surroundings& surroundings);
std::optional<Manifest> read_compose(const std::vector<Document>& documents,
                                     const Surroundings& surroundings);
std::optional<Manifest> read_helm_values(const std::vector<Document>& documents);

/// Reads one item of a container's `env`.
std::optional<Entry> named_variable(const Part& item);
/// Reads a map of variables, a list of NAME=value, or a list of objects with a name and a value.
/// A variable that is listed without a value has `is_null`.
Document variables_in(const Part& block);

/// Reads a file that a manifest holds as text, if it can configure the application.
void read_embedded_file(const std::string& name, const Entry& text, ConfigFile& into);
/// Whether the name is like application.yml or application-prod.properties.
bool names_an_application_file(const std::string& name);
/// Notes a volume that may hold application.yml, if the container has no such file yet.
void note_mounted_files(const Entry& path, const std::string& key, ConfigFile& container);

}  // namespace idemsim::harness::config

// Loads the files that Spring Boot reads along with one file: those of the active profiles, the
// other application.* files beside it, and whatever spring.config.import names on this machine.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/config/syntax/config_file.hpp"
#include "harness/config/syntax/placeholders.hpp"

namespace idemsim::harness::config {

/// Whether the document applies only under a profile, or only on a cloud platform.
bool is_conditional(const Document& document);

class ConfigData {
 public:
  struct Rules {
    std::vector<std::string> profiles;
    std::function<bool(const Document&)> is_active;
    std::function<Resolved(const Entry&)> resolve;
  };

  /// `file` has been read from `path`. `external` come from a manifest, and win over its documents.
  ConfigData(const std::string& path, const ConfigFile& file, std::vector<Document> external);

  /// Returns the active documents, from the lowest priority up. It may be called again.
  std::vector<const Document*> load(Rules rules);

  /// The profile that the file's own name gives, as in application-prod.yml.
  std::string own_profile;
  /// These two describe the last `load`.
  std::vector<std::string> profiles_with_a_file;
  std::vector<NotUnderstood> not_understood;

 private:
  /// A file, which need not exist. A profile's variant has "-PROFILE" between the two parts.
  struct Reference {
    std::string root;
    std::string extension;
    /// The extension that decides how the file is parsed.
    std::string syntax;
    bool only_for_profiles = false;
  };
  using Location = std::vector<Reference>;
  struct File {
    const std::vector<Document>* documents = nullptr;
    bool is_for_a_profile = false;
  };
  /// From the highest priority down.
  using Documents = std::vector<const Document*>;

  static Location in_folder(const std::filesystem::path& folder,
                            const std::string& stem = "application");
  std::vector<File> files_at(const std::vector<Location>& locations, bool profiles_are_known);
  const std::vector<Document>* claim(const std::string& path, const std::string& syntax);
  Documents read(const std::vector<File>& files, bool profiles_are_known, Documents* raised);
  void note_the_bootstrap_file();
  std::vector<Location> imports_of(const Document& document);
  Location locate(std::string_view text, const Entry& entry);
  std::vector<std::filesystem::path> folders_for(std::string_view& text, const Entry& entry) const;

  std::filesystem::path folder_;
  Location own_location_;
  std::vector<Document> external_;
  std::map<std::string, std::vector<Document>> files_;
  Rules rules_;
  std::set<std::string> loaded_;
};

}  // namespace idemsim::harness::config

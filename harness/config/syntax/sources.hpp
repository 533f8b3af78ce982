// The entries that Spring Boot would use: those of the active profiles, with one entry per key.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/config/syntax/config_file.hpp"
#include "harness/config/syntax/placeholders.hpp"

namespace idemsim::harness::config {

class ConfigData;

struct SourceChoices {
  /// If this is empty, the file's spring.profiles.active chooses them.
  std::vector<std::string> profiles;
  /// As `Choices::environment`.
  Lookup shell;
  /// Its variables win over the files' keys. May be empty.
  std::string variables_file;
  /// The container to take from a manifest that has several. May be empty.
  std::string container;
};

class Sources {
 public:
  Sources(const std::string& path, const SourceChoices& choices);

  /// Lets each key under `prefix` override the same key without that prefix.
  void lift(std::string_view prefix);

  /// Returns the entries in the order in which they were read, without the overridden ones.
  const std::vector<Entry>& entries() const { return entries_; }
  /// Finds a key under any of its relaxed spellings. Returns null if there is none.
  const Entry* find(std::string_view key) const;
  /// The two halves of `find`: the argument or variable that a framework would take for the key,
  /// and the entry that it overrides.
  const Entry* variable_for(std::string_view key) const;
  const Entry* find_in_files(std::string_view key) const;
  bool has_keys_below(std::string_view prefix) const;
  /// Returns the first part of each key below `prefix`, such as the names of the channels.
  std::vector<std::string> names_below(std::string_view prefix) const;

  /// Resolves the entry's placeholders. Each name that supplies a value is added to `names`, with a
  /// "$" in front if it is an environment variable.
  Resolved resolved(const Entry& entry, std::vector<std::string>& names) const;

  std::vector<std::string> active_profiles;
  /// The profile expressions of the documents that are not active.
  std::vector<std::string> inactive;
  std::vector<std::string> warnings;
  std::vector<NotUnderstood> not_understood;
  /// These three are as in `ConfigFile`.
  ConfigFile::Kind kind{};
  std::string container;
  Document other_keys;

 private:
  void add_variables(const ConfigFile& file);
  std::vector<Document> imports_in_variables() const;
  void add_files(ConfigData& data, bool profiles_are_known);
  const Entry* variable_named(const std::string& name) const;
  void choose_profiles(const std::string& own_profile);
  void apply_quarkus_profiles();
  bool is_active(const Document& document);
  bool is_on_its_platform(const Entry& platform, const Document& document);
  void add(const Document& document);
  std::vector<std::string> list_at(std::string_view key, std::span<const Entry> entries) const;

  Lookup shell_;
  bool is_on_kubernetes_ = false;
  /// Both are by canonical key.
  std::map<std::string, Entry> variables_;
  std::map<std::string, Entry> arguments_;
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> index_by_key_;
  std::vector<std::string> known_profiles_;
};

}  // namespace idemsim::harness::config

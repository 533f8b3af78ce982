// The entries that are in force: those of the active documents, each key once.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/config/syntax/entry.hpp"
#include "harness/config/syntax/placeholders.hpp"

namespace idemsim::harness::config {

class Sources {
 public:
  /// With no `profiles`, the file chooses its own. A profile also brings in the file named after
  /// it, as application-prod.yml is beside application.yml.
  Sources(const std::string& path, const std::vector<std::string>& profiles, Lookup environment);

  /// In the order they were read. A spelling that another one hides is left out.
  const std::vector<Entry>& entries() const { return entries_; }
  /// By any spelling. Null if there is none.
  const Entry* find(std::string_view key) const;

  /// Adds each name that it looks up to `names`, with a "$" before those of the environment.
  Resolved resolved(const Entry& entry, std::vector<std::string>& names) const;

  std::vector<std::string> active_profiles;
  /// The conditions of the documents that were left out.
  std::vector<std::string> inactive;
  std::vector<std::string> warnings;

 private:
  void choose_profiles();
  bool is_active(const Document& document);
  void add(const Document& document);
  std::vector<std::string> list_at(std::string_view key, std::span<const Entry> entries) const;

  Lookup environment_;
  std::vector<Entry> entries_;
  std::map<std::string, std::size_t> index_by_key_;
  std::vector<std::string> known_profiles_;
};

}  // namespace idemsim::harness::config

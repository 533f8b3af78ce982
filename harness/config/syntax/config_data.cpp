// The order of the files is that of Spring Boot's ConfigDataEnvironmentContributor, and locations
// are read as by its StandardConfigDataLocationResolver.
#include "harness/config/syntax/config_data.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/manifest.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

namespace fs = std::filesystem;

// From the lowest priority up.
constexpr auto loadable_extensions = spellings(".yaml", ".yml", ".properties");

std::string normal_path(const fs::path& path) { return path.lexically_normal().string(); }

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  text.remove_prefix(has_it ? prefix.size() : 0);
  return has_it;
}

// Removes the hints of a location such as "settings[.yaml]", and returns the extension among them.
std::string take_extension_hint(std::string& location) {
  std::string extension;
  while (location.ends_with(']') && location.rfind('[') != std::string::npos) {
    const std::string hint = location.substr(location.rfind('['));
    location.erase(location.rfind('['));
    if (const std::size_t dot = hint.find('.'); dot != std::string::npos)
      extension = hint.substr(dot, hint.size() - dot - 1);
  }
  return extension;
}

}  // namespace

bool is_conditional(const Document& document) {
  return std::ranges::any_of(document, [](const Entry& entry) {
    return key_below("spring.config.activate", entry.key) ||
           is_key_or_item("spring.profiles", entry.key);
  });
}

ConfigData::ConfigData(const std::string& path, const ConfigFile& file,
                       std::vector<Document> external)
    : folder_(fs::path(path).parent_path()), external_(std::move(external)) {
  if (file.kind != ConfigFile::Kind::application) {
    external_.insert(external_.begin(), file.documents.begin(), file.documents.end());
    return;
  }
  files_[normal_path(path)] = file.documents;
  const std::string stem = fs::path(path).stem().string();
  const auto exists = [](const Reference& each) { return is_a_file(each.root + each.extension); };
  if (names_an_application_file(fs::path(path).filename().string()) &&
      std::ranges::any_of(in_folder(folder_), exists)) {
    own_profile = stem.substr(std::min(stem.find('-'), stem.size() - 1) + 1);
    own_location_ = in_folder(folder_);
    std::ranges::move(in_folder(folder_ / "config"), std::back_inserter(own_location_));
    return;
  }
  own_location_ = in_folder(folder_, stem);
  for (Reference& reference : own_location_) reference.only_for_profiles = true;
  own_location_.push_back({.root = path});
}

ConfigData::Location ConfigData::in_folder(const fs::path& folder, const std::string& stem) {
  Location location;
  for (const std::string_view extension : loadable_extensions)
    location.push_back({(folder / stem).string(), std::string(extension), std::string(extension)});
  return location;
}

std::vector<const Document*> ConfigData::load(Rules rules) {
  rules_ = std::move(rules);
  loaded_.clear();
  profiles_with_a_file.clear();
  not_understood.clear();
  const std::vector<File> own = files_at({own_location_}, false);
  Documents all = read({{&external_}}, false, nullptr);
  std::ranges::copy(read(own, false, nullptr), std::back_inserter(all));
  std::ranges::reverse(all);
  note_the_bootstrap_file();
  return all;
}

// Spring Cloud reads bootstrap.yml first, to find the server that has further properties.
void ConfigData::note_the_bootstrap_file() {
  if (own_location_.empty() || own_location_.front().only_for_profiles) return;
  const auto names_a_server = [](const Entry& entry) {
    const std::string rest = key_below("spring.cloud", entry.key).value_or("");
    return rest.starts_with("vault.") || boost::contains("." + rest, ".config.");
  };
  for (const Reference& each : in_folder(folder_, "bootstrap")) {
    const std::vector<Document>* documents = claim(each.root + each.extension, each.syntax);
    if (documents == nullptr || documents->empty()) continue;
    const auto entry = std::ranges::find_if(documents->front(), names_a_server);
    if (entry != documents->front().end() &&
        !(entry->key.ends_with(".enabled") && entry->value == "false"))
      not_understood.push_back(
          {entry->place_with_key(), "the properties from this server were not read"});
  }
}

// Spring Boot loads the files that it can before it knows the profiles, and those of the profiles
// after them. Later, it takes each location's plain file and its variants together.
std::vector<ConfigData::File> ConfigData::files_at(const std::vector<Location>& locations,
                                                   bool profiles_are_known) {
  std::vector<File> files;
  for (const Location& location : locations) {
    for (const Reference& each : location) {
      if (!each.only_for_profiles)
        files.push_back({claim(each.root + each.extension, each.syntax)});
    }
    for (const std::string& profile : rules_.profiles) {
      for (const Reference& each : location) {
        if (each.syntax.empty() || boost::contains(profile, "/")) continue;
        files.push_back({claim(each.root + "-" + profile + each.extension, each.syntax), true});
        if (files.back().documents != nullptr) profiles_with_a_file.push_back(profile);
      }
    }
  }
  std::erase_if(files, [](const File& file) { return file.documents == nullptr; });
  if (!profiles_are_known)
    std::ranges::stable_partition(files, std::logical_not(), &File::is_for_a_profile);
  return files;
}

// Returns null if there is no such file, or if it has been loaded already.
const std::vector<Document>* ConfigData::claim(const std::string& path, const std::string& syntax) {
  const std::string name = normal_path(path);
  if ((!files_.contains(name) && !is_a_file(name)) || !loaded_.insert(name).second) return nullptr;
  if (loaded_.size() > limits::config_documents) {
    throw InputError(fmt::format("{}: with this file, more than the limit of {} are imported", name,
                                 limits::config_documents));
  }
  if (!files_.contains(name))
    files_[name] = parse_by_name("file" + syntax, read_file(name, limits::config_bytes), name);
  return &files_[name];
}

// An import wins over the document that names it. A profile's variant of an import is raised one
// level, so that kafka-prod.yml wins over application-prod.yml.
ConfigData::Documents ConfigData::read(const std::vector<File>& files, bool profiles_are_known,
                                       Documents* raised) {
  std::vector<std::pair<const Document*, bool>> active;
  for (const File& file : files) {
    for (const Document& document : *file.documents) {
      if (rules_.is_active(document)) active.emplace_back(&document, file.is_for_a_profile);
    }
  }
  std::ranges::reverse(active);
  Documents first;
  Documents rest;
  for (const auto& [document, is_for_a_profile] : active) {
    const bool is_early = !profiles_are_known && !is_for_a_profile;
    const bool imports_late = !is_early || is_conditional(*document);
    const Documents imported = read(files_at(imports_of(*document), imports_late), imports_late,
                                    is_early ? &first : nullptr);
    Documents& list = is_for_a_profile && raised != nullptr ? *raised : rest;
    list.insert(list.end(), imported.begin(), imported.end());
    list.push_back(document);
  }
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

std::vector<ConfigData::Location> ConfigData::imports_of(const Document& document) {
  std::vector<Location> locations;
  for (const Entry& entry : document) {
    if (!is_key_or_item("spring.config.import", entry.key)) continue;
    const Resolved list = rules_.resolve(entry);
    if (list.missing) {
      not_understood.push_back(
          {entry.place_with_key(), "this import was not followed, because " + list.why});
      continue;
    }
    std::vector<std::string> groups;
    for (const std::string& group : boost::split(groups, list.text, boost::is_any_of(","))) {
      std::vector<std::string> texts;
      Location& location = locations.emplace_back();
      for (const std::string& text : boost::split(texts, group, boost::is_any_of(";")))
        std::ranges::move(locate(boost::trim_copy(text), entry), std::back_inserter(location));
    }
  }
  return locations;
}

// Removes the location's prefix, and returns the folders that it may be relative to. The
// application's working directory is not known, so the likely ones are tried in turn.
std::vector<fs::path> ConfigData::folders_for(std::string_view& text, const Entry& entry) const {
  const fs::path whole = fs::absolute(folder_ / ".").lexically_normal().parent_path();
  const bool is_in_config = whole.filename() == "config";
  const fs::path root = is_in_config ? folder_ / ".." : folder_;
  if (take_prefix(text, "classpath:")) {
    take_prefix(text, "/");
    return {root, folder_};
  }
  if (!take_prefix(text, "file:")) {
    if (boost::contains(text, ":")) return {};
    return {fs::path(*entry.place.source).parent_path()};
  }
  take_prefix(text, "//");
  const bool is_in_a_project =
      (is_in_config ? whole.parent_path() : whole).string().ends_with("/src/main/resources");
  return {is_in_a_project ? root / "../../.." : root, folder_};
}

// A location may hold a host and a password, so it is not shown.
ConfigData::Location ConfigData::locate(std::string_view text, const Entry& entry) {
  const bool is_optional = take_prefix(text, "optional:");
  if (text.empty()) return {};
  const std::vector<fs::path> folders = folders_for(text, entry);
  std::string name(text);
  const std::string hint = take_extension_hint(name);
  const std::string extension = hint.empty() ? fs::path(name).extension().string() : "";
  const bool is_loadable =
      name.ends_with('/') || std::ranges::count(loadable_extensions, extension + hint) > 0;
  if (folders.empty() || !is_loadable || boost::contains(name, "*")) {
    not_understood.push_back(
        {entry.place_with_key(),
         "this import was not followed, because it is not a local YAML or properties file"});
    return {};
  }
  for (const fs::path& folder : folders) {
    const std::string root = (folder / name.substr(0, name.size() - extension.size())).string();
    Location location =
        name.ends_with('/') ? in_folder(root) : Location{{root, extension, extension + hint}};
    if (std::ranges::any_of(
            location, [](const Reference& each) { return is_a_file(each.root + each.extension); }))
      return location;
  }
  // A developer's own .env stands for the variables that a deployment sets.
  const std::string file = fs::path(name).filename().string();
  if (is_optional && file.starts_with(".env")) return {};
  not_understood.push_back(
      {entry.place_with_key(),
       fmt::format("{} was not found here, and may exist where the application runs",
                   !file.empty() && is_safe_to_print(file, "._-") ? file : "this import")});
  return {};
}

}  // namespace idemsim::harness::config

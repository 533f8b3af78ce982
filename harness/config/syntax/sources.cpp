// Works out the active Spring profiles, and merges the documents and files that they select.
#include "harness/config/syntax/sources.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

namespace fs = std::filesystem;

constexpr auto conditions = spellings("spring.config.activate.on-profile", "spring.profiles");
constexpr std::string_view platform = "spring.config.activate.oncloudplatform";

std::vector<Document> documents_of(const std::string& path) {
  const std::string text = read_file(path, limits::config_bytes);
  // As in application.yml.example.
  const std::string name = fs::path(path).filename().string() + ".";
  const bool yaml = boost::icontains(name, ".yml.") || boost::icontains(name, ".yaml.");
  return yaml ? parse_yaml(text, path) : parse_properties(text, path);
}

// Spring finds ${app.max-poll} in APP_MAXPOLL and in APP_MAX_POLL.
std::array<std::string, 3> variables_for(const std::string& name) {
  const std::string upper = boost::replace_all_copy(boost::to_upper_copy(name), ".", "_");
  return {name, boost::erase_all_copy(upper, "-"), boost::replace_all_copy(upper, "-", "_")};
}

// Whether the entry has this key, or is an item of the list with this key.
bool has_key(std::string_view key, const Entry& entry) {
  const auto rest = key_below(key, entry.key);
  return rest ? rest->find_first_not_of("0123456789") == rest->npos
              : canonical_key(entry.key) == canonical_key(key);
}

bool is_conditional(const Document& document) {
  return std::ranges::any_of(document, [](const Entry& entry) {
    return has_key(conditions[0], entry) || has_key(conditions[1], entry) ||
           has_key(platform, entry);
  });
}

// A profile expression, such as "prod & !(eu | us)". Spring allows no mix of & and | at one level.
class ProfileExpression {
 public:
  ProfileExpression(std::string_view text, const std::vector<std::string>& active,
                    std::vector<std::string>& mentioned)
      : text_(text), active_(active), known_profiles_(mentioned) {}

  bool holds(std::size_t depth = 0) {
    bool value = operand(depth);
    while (true) {
      if (take('&')) {
        value = operand(depth) && value;
      } else if (take('|')) {
        value = operand(depth) || value;
      } else {
        return value;
      }
    }
  }

 private:
  bool take(char sign) {
    text_.remove_prefix(std::min(text_.find_first_not_of(' '), text_.size()));
    const bool there = text_.starts_with(sign);
    text_.remove_prefix(there ? 1 : 0);
    return there;
  }

  bool operand(std::size_t depth) {
    if (depth < limits::nesting && take('!')) return !operand(depth + 1);
    if (depth < limits::nesting && take('(')) {
      const bool value = holds(depth + 1);
      take(')');
      return value;
    }
    const std::string& name =
        known_profiles_.emplace_back(text_.substr(0, text_.find_first_of(" &|)")));
    text_.remove_prefix(name.size());
    return std::ranges::count(active_, name) > 0;
  }

  std::string_view text_;
  const std::vector<std::string>& active_;
  std::vector<std::string>& known_profiles_;
};

}  // namespace

Sources::Sources(const std::string& path, const std::vector<std::string>& profiles,
                 Lookup environment)
    : active_profiles(profiles), environment_(std::move(environment)) {
  const std::vector<Document> documents = documents_of(path);
  for (const Document& document : documents) {
    if (!is_conditional(document)) add(document);
  }
  choose_profiles();

  entries_.clear();
  index_by_key_.clear();
  const auto add_active = [this](const std::vector<Document>& all) {
    for (const Document& document : all) {
      if (is_active(document)) add(document);
    }
  };
  add_active(documents);
  for (const std::string& profile : active_profiles) {
    for (const std::string_view extension : spellings("yaml", "yml", "properties")) {
      const std::string name =
          fmt::format("{}-{}.{}", fs::path(path).stem().string(), profile, extension);
      const fs::path sibling = fs::path(path).replace_filename(name);
      std::error_code missing;
      if (name.find('/') != name.npos || !fs::is_regular_file(sibling, missing)) continue;
      known_profiles_.push_back(profile);
      add_active(documents_of(sibling.string()));
    }
  }

  for (const std::string& profile : profiles) {
    if (std::ranges::count(known_profiles_, profile) == 0) {
      warnings.push_back(
          fmt::format("{}: neither a document in this file nor a file in the same folder is for "
                      "the profile \"{}\"",
                      path, profile));
    }
  }
  for (const std::string_view extension : spellings(".yaml", ".yml", ".properties")) {
    const fs::path other_format = fs::path(path).replace_extension(extension);
    std::error_code missing;
    if (other_format.stem() == "application" && other_format != path &&
        fs::exists(other_format, missing))
      warnings.push_back(other_format.string() +
                         ": Spring reads this file too, but idemsim does not; give its consumer "
                         "settings with --set");
  }
  for (const Entry& entry : entries_) {
    if (has_key("spring.config.import", entry))
      warnings.push_back(
          entry.place.describe("spring.config.import is not followed, so the simulation ignores "
                               "the imported settings; give them with --set"));
  }
}

const Entry* Sources::find(std::string_view key) const {
  const auto found = index_by_key_.find(canonical_key(key));
  return found == index_by_key_.end() ? nullptr : &entries_[found->second];
}

Resolved Sources::resolved(const Entry& entry, std::vector<std::string>& names) const {
  Resolved result = resolve(entry, [&](const std::string& name) -> std::optional<std::string> {
    for (const std::string& variable : variables_for(name)) {
      if (auto value = environment_ ? environment_(variable) : std::nullopt) {
        names.push_back("$" + variable);
        return value;
      }
    }
    const Entry* other = find(name);
    if (other == nullptr) return std::nullopt;
    names.push_back(other->key);
    return other->value;
  });
  boost::trim(result.text);
  return result;
}

std::vector<std::string> Sources::list_at(std::string_view key,
                                          std::span<const Entry> entries) const {
  std::vector<std::string> all;
  for (const Entry& entry : entries) {
    if (!has_key(key, entry)) continue;
    std::vector<std::string> words;
    const Resolved list = resolved(entry, words);
    if (list.missing)
      entry.refuse(
          fmt::format("${{{}}} has no value; set it as an environment variable, or name the "
                      "profiles with --profile",
                      *list.missing));
    boost::split(words, list.text, boost::is_any_of(","));
    for (std::string& word : words) {
      boost::trim(word);
      if (!word.empty()) all.push_back(std::move(word));
    }
    if (all.size() > limits::config_documents)
      entry.refuse(fmt::format("this list has more than the limit of {} profiles",
                               limits::config_documents));
  }
  return all;
}

void Sources::choose_profiles() {
  std::vector<std::string> named = list_at("spring.profiles.include", entries_);
  if (active_profiles.empty()) active_profiles = list_at("spring.profiles.active", entries_);
  named.insert(named.end(), active_profiles.begin(), active_profiles.end());
  if (named.empty()) named = list_at("spring.profiles.default", entries_);
  if (named.empty()) named = {"default"};

  // Each profile is followed by the members of the profile group of the same name.
  active_profiles.clear();
  std::ranges::reverse(named);
  while (!named.empty() && active_profiles.size() < limits::config_documents) {
    const std::string profile = std::move(named.back());
    named.pop_back();
    if (std::ranges::count(active_profiles, profile) > 0) continue;
    active_profiles.push_back(profile);
    const auto members = list_at("spring.profiles.group." + profile, entries_);
    if (!members.empty()) known_profiles_.push_back(profile);
    named.insert(named.end(), members.rbegin(), members.rend());
  }
}

bool Sources::is_active(const Document& document) {
  for (const Entry& entry : document) {
    if (!has_key(platform, entry)) continue;
    warnings.push_back(entry.place.describe(
        "this document applies only on a cloud platform, so the simulation ignores it"));
    return false;
  }
  for (const std::string_view key : conditions) {
    const std::vector<std::string> expressions = list_at(key, document);
    bool any = expressions.empty();
    for (const std::string& text : expressions)
      any = ProfileExpression(text, active_profiles, known_profiles_).holds() || any;
    if (any) continue;
    inactive.insert(inactive.end(), expressions.begin(), expressions.end());
    return false;
  }
  return true;
}

// If one document spells a key in two ways, Spring Boot prefers the kebab-case spelling, and
// otherwise the first. A later document always overrides an earlier one.
void Sources::add(const Document& document) {
  std::set<std::string> here;
  for (const Entry& entry : document) {
    const std::string name = canonical_key(entry.key);
    const bool first_here = here.insert(name).second;
    const auto [place, fresh] = index_by_key_.emplace(name, entries_.size());
    if (fresh) {
      entries_.push_back(entry);
      continue;
    }
    Entry& held = entries_[place->second];
    const auto is_kebab = [](const std::string& key) {
      return boost::all(key, !boost::is_upper() && !boost::is_any_of("_"));
    };
    if (first_here || held.key == entry.key || (is_kebab(entry.key) && !is_kebab(held.key)))
      held = entry;
  }
}

}  // namespace idemsim::harness::config

// Works out the active Spring profiles, and merges the documents and files that they select.
#include "harness/config/syntax/sources.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/config_data.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

constexpr auto conditions = spellings("spring.config.activate.on-profile", "spring.profiles");

bool has_key(std::string_view key, const Entry& entry) { return is_key_or_item(key, entry.key); }

bool could_change_a_verdict(const Entry& entry) {
  const std::string key = letters_of(entry.key);
  const auto has = [&key](std::string_view part) { return boost::contains(key, part); };
  return std::ranges::any_of(spellings("kafka", "springcloudstream", "hikari", "redistimeout",
                                       "springconfigimport"),
                             has) &&
         std::ranges::none_of(spellings("bootstrap", "brokers", "ssl", "sasl", "security", "jaas"),
                              has);
}

std::string application_name_in(const ConfigFile& file) {
  for (const Document& document : file.documents) {
    for (const Entry& entry : document) {
      if (has_key("spring.application.name", entry)) return entry.value;
    }
  }
  return "";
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

Sources::Sources(const std::string& path, const SourceChoices& choices)
    : active_profiles(choices.profiles), shell_(choices.shell) {
  Surroundings surroundings{.container = choices.container,
                            .shell = shell_,
                            .is_the_only_file = choices.variables_file.empty()};
  ConfigFile file = read_config_file(path, surroundings);
  ConfigFile more;
  if (!choices.variables_file.empty()) {
    surroundings.application = application_name_in(file);
    more = read_variables_file(choices.variables_file, surroundings);
    // Compose substitutes these variables, so its file is read again with them.
    surroundings.variables = more.variables;
    if (file.kind == ConfigFile::Kind::compose) file = read_config_file(path, surroundings);
  }
  kind = file.kind;
  add_variables(file);
  add_variables(more);

  // A variable that names a mounted file adds nothing to a manifest that holds that file.
  const bool has_mounted_files =
      !more.documents.empty() || (kind != ConfigFile::Kind::application && !file.documents.empty());
  ConfigData data(path, file, has_mounted_files ? more.documents : imports_in_variables());
  for (const Document& document : file.documents) {
    if (!is_conditional(document)) add(document);
  }
  add_files(data, false);
  choose_profiles(data.own_profile);
  add_files(data, true);
  std::ranges::copy(data.not_understood, std::back_inserter(not_understood));
  std::ranges::copy(data.profiles_with_a_file, std::back_inserter(known_profiles_));
  apply_quarkus_profiles();
  for (const auto* each : {&variables_, &arguments_}) {
    for (const auto& [key, entry] : *each) entries_.push_back(entry);
  }

  for (const std::string& profile : choices.profiles) {
    if (std::ranges::count(known_profiles_, profile) > 0) continue;
    not_understood.push_back(
        {{std::make_shared<const std::string>(path), 0, "--profile " + profile},
         "neither a document in this file nor a file in the same folder is for that profile"});
  }
}

void Sources::add_variables(const ConfigFile& file) {
  for (const Entry& entry : file.variables)
    variables_.insert_or_assign(canonical_key(entry.key), entry);
  for (const Entry& entry : file.arguments)
    arguments_.insert_or_assign(canonical_key(entry.key), entry);
  std::ranges::copy(file.other_keys, std::back_inserter(other_keys));
  std::ranges::copy(file.not_understood, std::back_inserter(not_understood));
  if (!file.container.empty()) container = file.container;
  is_on_kubernetes_ |=
      file.kind == ConfigFile::Kind::kubernetes || file.kind == ConfigFile::Kind::helm_values;
}

// spring.config.location takes the place of application.yml, so a user who gives the application's
// own file has already followed it.
std::vector<Document> Sources::imports_in_variables() const {
  std::vector<Document> documents;
  for (const std::string_view key : spellings(
           "spring.config.location", "spring.config.additional-location", "spring.config.import")) {
    const Entry* variable = variable_for(key);
    if (variable == nullptr ||
        (kind == ConfigFile::Kind::application && key.ends_with(".location")))
      continue;
    documents.push_back({*variable});
    documents.back().front().key = "spring.config.import";
  }
  return documents;
}

// The documents that need no profile are read first, because they choose the profiles.
void Sources::add_files(ConfigData& data, bool profiles_are_known) {
  const std::vector<const Document*> documents =
      data.load({.profiles = profiles_are_known ? active_profiles : std::vector<std::string>(),
                 .is_active =
                     [&](const Document& document) {
                       return profiles_are_known ? is_active(document) : !is_conditional(document);
                     },
                 .resolve =
                     [this](const Entry& entry) {
                       std::vector<std::string> names;
                       return resolved(entry, names);
                     }});
  entries_.clear();
  index_by_key_.clear();
  for (const Document* document : documents) add(*document);
}

// Quarkus puts the profile in front of the key, as in %prod.kafka.max.poll.records.
void Sources::apply_quarkus_profiles() {
  Document general;
  Document chosen;
  for (Entry& entry : std::exchange(entries_, {})) {
    const std::size_t dot = entry.key.find('.');
    if (!entry.key.starts_with('%') || dot == std::string::npos) {
      general.push_back(std::move(entry));
      continue;
    }
    std::vector<std::string> named;
    boost::split(named, entry.key.substr(1, dot - 1), boost::is_any_of(","));
    known_profiles_.insert(known_profiles_.end(), named.begin(), named.end());
    entry.key.erase(0, dot + 1);
    if (std::ranges::find_first_of(named, active_profiles) != named.end()) {
      chosen.push_back(std::move(entry));
    } else if (inactive.size() < limits::config_documents &&
               std::ranges::count(inactive, named.front()) == 0) {
      inactive.push_back(named.front());
    }
  }
  index_by_key_.clear();
  add(general);
  add(chosen);
}

void Sources::lift(std::string_view prefix) {
  Document lifted;
  for (const Entry& entry : entries_) {
    if (const auto rest = key_below(prefix, entry.key)) lifted.emplace_back(entry).key = *rest;
  }
  add(lifted);
}

// Spring finds app.max-poll in APP_MAXPOLL and in APP_MAX_POLL.
const Entry* Sources::variable_named(const std::string& name) const {
  if (const auto found = arguments_.find(canonical_key(name)); found != arguments_.end())
    return &found->second;
  const std::string dotted = boost::replace_all_copy(name, "_", ".");
  for (const std::string& key : {dotted, boost::replace_all_copy(dotted, "-", ".")}) {
    if (const auto found = variables_.find(canonical_key(key)); found != variables_.end())
      return &found->second;
  }
  return nullptr;
}

const Entry* Sources::variable_for(std::string_view key) const {
  // Kafka's own clients read no variables.
  const auto starts = [key](std::string_view prefix) { return key.starts_with(prefix); };
  return std::ranges::any_of(spellings("spring.", "mp.", "kafka.", "quarkus.", "micronaut."),
                             starts)
             ? variable_named(std::string(key))
             : nullptr;
}

const Entry* Sources::find_in_files(std::string_view key) const {
  const auto found = index_by_key_.find(canonical_key(key));
  return found == index_by_key_.end() ? nullptr : &entries_[found->second];
}

const Entry* Sources::find(std::string_view key) const {
  const Entry* variable = variable_for(key);
  return variable != nullptr ? variable : find_in_files(key);
}

bool Sources::has_keys_below(std::string_view prefix) const {
  return std::ranges::any_of(
      entries_, [prefix](const Entry& entry) { return key_below(prefix, entry.key).has_value(); });
}

std::vector<std::string> Sources::names_below(std::string_view prefix) const {
  std::vector<std::string> all;
  // In a variable's name, the end of a channel's name cannot be told from a hyphen in it. So the
  // variables give the names only if the files give none.
  for (const bool from_variables : {false, true}) {
    if (!all.empty()) break;
    for (const Entry& entry : entries_) {
      const auto rest = key_below(prefix, entry.key);
      if (!rest || entry.variable.empty() == from_variables) continue;
      const std::string name = rest->substr(0, rest->find('.'));
      if (all.size() < limits::config_documents && std::ranges::count(all, name) == 0)
        all.push_back(name);
    }
  }
  return all;
}

Resolved Sources::resolved(const Entry& entry, std::vector<std::string>& names) const {
  if (!entry.unknown.empty()) return {"", entry.variable, entry.unknown, entry.value};
  // A variable whose value is unknown is set all the same, so its placeholder's default is not
  // used.
  const Entry* unknown = nullptr;
  const Lookup in_the_files = [&](const std::string& name) -> std::optional<std::string> {
    const Entry* variable = variable_named(name);
    const Entry* other = variable != nullptr ? variable : find_in_files(name);
    if (other == nullptr) return std::nullopt;
    if (variable != nullptr) names.push_back("$" + variable->variable);
    names.push_back(other->key);
    if (other->unknown.empty()) return other->value;
    unknown = other;
    return "";
  };
  const Lookup in_the_shell = [&](const std::string& name) {
    const std::string upper = boost::to_upper_copy(
        boost::replace_all_copy(boost::replace_all_copy(name, ".", "_"), "-", "_"));
    std::optional<std::string> value = shell_ ? shell_(upper) : std::nullopt;
    if (value) names.push_back("$" + upper);
    return value;
  };
  Resolved result = resolve(entry, in_the_files, in_the_shell);
  if (unknown != nullptr) {
    result.missing = unknown->variable;
    result.why = unknown->unknown;
    result.written += " " + unknown->value;
  }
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
    if (list.missing) entry.refuse(list.why + "; name the profiles with --profile");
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

void Sources::choose_profiles(const std::string& own_profile) {
  const auto profiles_at = [this](std::string_view key) {
    const Entry* variable = variable_for(key);
    return list_at(key,
                   variable != nullptr ? std::span(variable, 1) : std::span<const Entry>(entries_));
  };
  std::vector<std::string> named = profiles_at("spring.profiles.include");
  if (!own_profile.empty() && std::ranges::count(active_profiles, own_profile) == 0)
    active_profiles.push_back(own_profile);
  for (const std::string_view key :
       spellings("spring.profiles.active", "quarkus.profile", "micronaut.environments")) {
    if (active_profiles.empty()) active_profiles = profiles_at(key);
  }
  named.insert(named.end(), active_profiles.begin(), active_profiles.end());
  if (named.empty()) named = profiles_at("spring.profiles.default");
  if (named.empty())
    named = {has_keys_below("quarkus") || has_keys_below("mp.messaging") ? "prod" : "default"};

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

// Spring Boot finds out by itself where it runs, which a file alone does not show.
bool Sources::is_on_its_platform(const Entry& platform, const Document& document) {
  if (const Entry* forced = find("spring.main.cloud-platform"))
    return letters_of(forced->value) == letters_of(platform.value);
  if (is_on_kubernetes_) return letters_of(platform.value) == "kubernetes";
  if (std::ranges::any_of(document, could_change_a_verdict)) {
    not_understood.push_back({platform.place_with_key(),
                              "this document applies only on a cloud platform, and was left out "
                              "(give your Kubernetes manifest with --env-file)"});
  }
  return false;
}

bool Sources::is_active(const Document& document) {
  for (const std::string_view key : conditions) {
    const std::vector<std::string> expressions = list_at(key, document);
    if (key == conditions[1] && !expressions.empty()) {
      const auto entry = std::ranges::find_if(document, std::bind_front(has_key, key));
      warnings.push_back(
          entry->place.describe("Spring Boot 3 and later do not start with spring.profiles; write "
                                "spring.config.activate.on-profile"));
    }
    bool any = expressions.empty();
    for (const std::string& text : expressions)
      any = ProfileExpression(text, active_profiles, known_profiles_).holds() || any;
    if (any) continue;
    inactive.insert(inactive.end(), expressions.begin(), expressions.end());
    return false;
  }
  const auto platform = std::ranges::find_if(
      document, std::bind_front(has_key, "spring.config.activate.on-cloud-platform"));
  return platform == document.end() || is_on_its_platform(*platform, document);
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

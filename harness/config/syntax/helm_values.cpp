// Finds variables, arguments and files in a Helm chart's values. Each chart chooses its own keys,
// so these are the usual ones. Other keys about Kafka are kept, since the chart may pass them on.
#include <algorithm>
#include <set>
#include <utility>

#include <boost/algorithm/string.hpp>

#include "harness/config/syntax/manifest.hpp"
#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/config/syntax/substitution.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

constexpr auto blocks_of_variables =
    spellings("env", "envs", "envvars", "environment", "environmentvariables", "extraenv",
              "extraenvs", "extraenvvars", "extraenvironmentvars", "additionalenv", "podenv");

// Returns the length of the start of the key that names a block of variables, or 0.
std::size_t end_of_block_name(const std::string& key) {
  for (std::size_t start = 0; start < key.size();) {
    const std::size_t end = std::min(key.find_first_of(".[", start), key.size());
    if (std::ranges::count(blocks_of_variables, letters_of(key.substr(start, end - start))) > 0)
      return end;
    start = end + 1;
  }
  return 0;
}

bool is_an_applications_key(const Entry& entry) {
  return std::ranges::any_of(
      spellings("spring.", "micronaut.", "quarkus.", "mp.", "%", "kafka.consumers.default."),
      [&entry](auto start) { return entry.key.starts_with(start); });
}

bool is_a_charts_key(const Entry& entry) {
  const std::size_t block = end_of_block_name(entry.key);
  return entry.key.ends_with("replicaCount") || entry.key.ends_with("image.repository") ||
         (block > 0 && (block < entry.key.size() || boost::contains(entry.value, "\n"))) ||
         (boost::contains(entry.value, "\n") && boost::contains(entry.value, "spring"));
}

// Returns the last part of a key, or its last two if they are a file's name.
std::string last_name_in(const std::string& key) {
  const std::size_t dot = key.rfind('.');
  const bool is_a_file =
      key.ends_with(".yml") || key.ends_with(".yaml") || key.ends_with(".properties");
  return key.substr((is_a_file && dot > 0 ? key.rfind('.', dot - 1) : dot) + 1);
}

class HelmValuesReader {
 public:
  explicit HelmValuesReader(const Document& document) : root_(document) {
    for (const Entry& entry : document) {
      if (const std::size_t end = end_of_block_name(entry.key); end > 0) {
        add_block(entry.key.substr(0, end));
      } else {
        add_entry(entry);
      }
    }
  }

  /// An umbrella chart has a block of variables for each service. Everything else is shared.
  Manifest result() {
    if (!nested_properties_.empty()) shared_.documents.push_back(nested_properties_);
    if (services_.empty()) services_[""];
    Manifest manifest;
    for (const auto& [name, variables] : services_) {
      ConfigFile& file = manifest.containers.emplace_back(shared_);
      file.container = name;
      Document all = std::exchange(file.variables, {});
      all.insert(all.end(), variables.begin(), variables.end());
      Substitution substitution(Substitution::Syntax::kubernetes);
      for (const Entry& variable : all) {
        file.variables.push_back(substitution.applied_to(variable));
        substitution.define(file.variables.back());
      }
      read_arguments(file, command_);
    }
    return manifest;
  }

 private:
  void add_block(const std::string& key) {
    if (blocks_.size() == limits::config_documents || !blocks_.insert(key).second) return;
    Part block = root_.below(key);
    // A chart that passes the block through `tpl` takes it as text.
    if (const Entry* text = block.find(""); text != nullptr && boost::contains(text->value, "\n")) {
      const std::string key_above = std::string(text->place.line - 1, '\n') + "env:\n ";
      const auto inner = parse_yaml(key_above + boost::replace_all_copy(text->value, "\n", "\n "),
                                    *text->place.source);
      block = Part(inner.front()).below("env");
    }
    const std::size_t dot = key.find('.');
    const std::string owner = dot == std::string::npos ? "" : key.substr(0, key.rfind('.'));
    Document& variables = owner.empty() || owner == "global" ? shared_.variables : services_[owner];
    for (const Entry& variable : variables_in(block)) {
      // Some charts sort their variables into groups, as in env.open.NAME.
      const std::string last = last_name_in(variable.variable);
      const bool is_in_a_group = last != variable.variable && boost::contains(last, "_") &&
                                 boost::to_upper_copy(last) == last;
      variables.push_back(is_in_a_group ? variable_entry(last, variable.value, variable.place)
                                        : variable);
    }
  }

  void add_entry(const Entry& entry) {
    const std::string name = last_name_in(entry.key);
    const std::size_t nested = entry.key.find(".spring.");
    if (nested != std::string::npos) {
      nested_properties_.emplace_back(entry).key.erase(0, nested + 1);
    } else if (boost::contains(entry.value, "-Dspring.") ||
               boost::contains(entry.value, "--spring.")) {
      command_.push_back(entry);
    } else if (boost::contains(entry.value, "\n") || names_an_application_file(name)) {
      const bool is_yaml =
          boost::contains(entry.value, ":\n") || !boost::contains(entry.value, "=");
      const std::string extension = is_yaml ? ".yml" : ".properties";
      read_embedded_file(boost::contains(name, ".") ? name : name + extension, entry, shared_);
    } else if (name.starts_with("SPRING_") || name.starts_with("MP_")) {
      shared_.variables.push_back(variable_entry(name, entry.value, entry.place));
    } else if (boost::icontains(entry.key, "envFrom") && !entry.value.empty()) {
      shared_.not_understood.push_back(
          {entry.place_with_key(), "the variables that this refers to are not known"});
    } else {
      shared_.other_keys.push_back(entry);
    }
  }

  Part root_;
  ConfigFile shared_;
  Document command_;
  /// Spring's own keys, under a key of the chart's such as `config`.
  Document nested_properties_;
  std::map<std::string, Document> services_;
  std::set<std::string> blocks_;
};

}  // namespace

std::optional<Manifest> read_helm_values(const std::vector<Document>& documents) {
  Document all;
  for (const Document& document : documents)
    all.insert(all.end(), document.begin(), document.end());
  if (std::ranges::any_of(all, is_an_applications_key) ||
      std::ranges::none_of(all, is_a_charts_key))
    return std::nullopt;
  return HelmValuesReader(all).result();
}

}  // namespace idemsim::harness::config

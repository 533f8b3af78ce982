// Finds each service's variables, arguments and files in a Docker Compose file.
#include <algorithm>
#include <filesystem>
#include <ranges>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/manifest.hpp"
#include "harness/config/syntax/substitution.hpp"
#include "harness/format/json/input_file.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

// An application's own file may have a key `services` too, but with other keys under each name.
std::vector<std::string> compose_services(const Part& root) {
  constexpr auto keys = spellings("image", "build", "environment", "env_file", "extends");
  std::vector<std::string> names;
  if (!root.below("spring").empty() || !root.below("micronaut").empty()) return names;
  for (const Entry& entry : root.below("services").entries()) {
    for (const std::string_view key : keys) {
      const std::size_t end = (entry.key + ".").find(fmt::format(".{}", key));
      if (end == std::string::npos) continue;
      const std::string name = entry.key.substr(0, end);
      const auto is_inside = [&name](const std::string& other) {
        return (name + ".").starts_with(other + ".");
      };
      if (names.size() < limits::config_documents && std::ranges::none_of(names, is_inside))
        names.push_back(name);
      break;
    }
  }
  return names;
}

class ComposeReader {
 public:
  ComposeReader(std::filesystem::path path, const Surroundings& surroundings)
      : path_(std::move(path)),
        surroundings_(surroundings),
        substitution_(Substitution::Syntax::compose, surroundings.shell) {
    for (const Entry& variable : variables_of(".env").value_or(Document()))
      substitution_.define(variable);
    for (const Entry& variable : surroundings.variables) substitution_.define(variable);
  }

  /// A later file adds to the services of an earlier one.
  Manifest read(std::vector<Part> files) {
    // Compose reads compose.override.yml after compose.yml, without being told to.
    const std::string extension = path_.extension().string();
    const std::string further =
        std::filesystem::path(path_).replace_extension(".override" + extension).string();
    if (is_a_file(further)) {
      for (const Document& document : parse_yaml(read_file(further, limits::config_bytes), further))
        files.emplace_back(document);
    }
    Manifest manifest;
    for (const Part& root : files) {
      for (const std::string& name : compose_services(root)) {
        if (std::ranges::count(manifest.containers, name, &ConfigFile::container) == 0)
          manifest.containers.push_back(read_service(files, name));
      }
    }
    return manifest;
  }

 private:
  std::optional<Document> variables_of(const std::string& name) const {
    const std::string file = (path_.parent_path() / name).lexically_normal().string();
    if (!is_a_file(file)) return std::nullopt;
    return parse_env(read_file(file, limits::config_bytes), file, surroundings_.shell);
  }

  // Returns the parts that make up a service, each after the one that it extends.
  static std::vector<Part> parts_of(const std::vector<Part>& files, const std::string& name,
                                    ConfigFile& into) {
    std::vector<Part> parts;
    for (const Part& root : std::views::reverse(files)) {
      std::string next = name;
      for (std::size_t depth = 0; !next.empty() && depth < limits::nesting; ++depth) {
        const Part& part = parts.emplace_back(root.below("services." + next));
        next = part.text("extends") + part.text("extends.service");
        if (const Entry* other = part.find("extends.file")) {
          into.not_understood.push_back(
              {other->place_with_key(),
               "the other file was not read (give the output of `docker compose config`)"});
          break;
        }
      }
    }
    std::ranges::reverse(parts);
    return parts;
  }

  // `environment` wins over `env_file`.
  ConfigFile read_service(const std::vector<Part>& files, const std::string& name) const {
    ConfigFile service{.container = name};
    const std::vector<Part> parts = parts_of(files, name, service);
    for (const Part& part : parts) add_env_files(part, service);
    Document command;
    for (const Part& part : parts) {
      for (Entry variable : variables_in(part.below("environment"))) {
        if (variable.is_null) variable.value = fmt::format("${{{}}}", variable.variable);
        service.variables.push_back(substitution_.applied_to(std::move(variable)));
      }
      for (const char* key : {"entrypoint", "command"}) {
        for (const Entry& word : part.below(key).entries())
          command.push_back(substitution_.applied_to(word));
      }
      add_files(part, files.front(), service);
    }
    read_arguments(service, command);
    return service;
  }

  void add_env_files(const Part& part, ConfigFile& service) const {
    for (const Entry& entry : part.below("env_file").entries()) {
      if (entry.key.ends_with("required") || entry.key.ends_with("format")) continue;
      if (const auto variables = variables_of(substitution_.applied_to(entry).value)) {
        service.variables.insert(service.variables.end(), variables->begin(), variables->end());
      } else if (surroundings_.variables.empty()) {
        service.not_understood.push_back(
            {{entry.place.source, entry.place.line, "env_file"},
             "this file was not found, so its variables are not known"});
      }
    }
  }

  void add_files(const Part& part, const Part& root, ConfigFile& service) const {
    for (const Part& item : part.items("configs")) {
      const std::string source = item.text("") + item.text("source");
      const std::string target = item.find("target") != nullptr ? item.text("target") : source;
      if (const Entry* content = root.find(fmt::format("configs.{}.content", source)))
        read_embedded_file(target.substr(target.rfind('/') + 1), substitution_.applied_to(*content),
                           service);
    }
    for (const char* key : {"configs", "volumes"}) {
      for (const Entry& path : part.below(key).entries()) {
        if (surroundings_.is_the_only_file && !path.key.ends_with("source"))
          note_mounted_files(path, key, service);
      }
    }
  }

  std::filesystem::path path_;
  const Surroundings& surroundings_;
  Substitution substitution_;
};

}  // namespace

std::optional<Manifest> read_compose(const std::vector<Document>& documents,
                                     const Surroundings& surroundings) {
  if (documents.empty() || compose_services(Part(documents.front())).empty()) return std::nullopt;
  return ComposeReader(*documents.front().front().place.source, surroundings)
      .read(std::vector<Part>(documents.begin(), documents.end()));
}

}  // namespace idemsim::harness::config

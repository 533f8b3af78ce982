#include "harness/config/syntax/config_file.hpp"

#include <algorithm>
#include <filesystem>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/format/json/input_file.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

// An extension need not come last, as in application.yml.example or .env.production.
bool has_extension(const std::string& path, std::string_view extension) {
  const std::string name = std::filesystem::path(path).filename().string() + ".";
  return boost::icontains(name, fmt::format(".{}.", extension));
}

bool is_yaml(const std::string& path) {
  return has_extension(path, "yml") || has_extension(path, "yaml");
}

void refuse_other_formats(const std::string& path) {
  for (const auto& [extension, format] : {std::pair("json", "JSON, as in .NET's appsettings.json,"),
                                          std::pair("toml", "TOML"), std::pair("xml", "XML")}) {
    if (!boost::iends_with(path, fmt::format(".{}", extension))) continue;
    throw InputError(fmt::format(
        "{}: {} is not read; put the consumer's settings in a .properties file under Kafka's own "
        "names, such as max.poll.interval.ms=60000",
        path, format));
  }
}

ConfigFile read_env_file(std::string_view text, const std::string& path, const Lookup& shell) {
  ConfigFile file{.kind = ConfigFile::Kind::variables, .variables = parse_env(text, path, shell)};
  read_arguments(file, {});
  return file;
}

}  // namespace

std::vector<Document> parse_by_name(const std::string& name, std::string_view text,
                                    const std::string& source) {
  return is_yaml(name) ? parse_yaml(text, source) : parse_properties(text, source);
}

bool is_a_file(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing);
}

ConfigFile read_config_file(const std::string& path, const Surroundings& surroundings) {
  const std::string text = read_file(path, limits::config_bytes);
  refuse_other_formats(path);
  if (has_extension(path, "env") && !is_yaml(path) && !has_extension(path, "properties"))
    return read_env_file(text, path, surroundings.shell);
  ConfigFile file{.documents = parse_by_name(path, text, path)};
  if (is_yaml(path)) return read_manifest(file.documents, surroundings).value_or(file);
  keep_the_consumers_sections(file);
  return file;
}

ConfigFile read_variables_file(const std::string& path, const Surroundings& surroundings) {
  const std::string text = read_file(path, limits::config_bytes);
  if (!is_yaml(path)) return read_env_file(text, path, surroundings.shell);
  if (auto file = read_manifest(parse_yaml(text, path), surroundings)) return std::move(*file);
  throw InputError(path +
                   ": expected a .env file, a Kubernetes manifest, a Docker Compose file or a Helm "
                   "chart's values");
}

}  // namespace idemsim::harness::config

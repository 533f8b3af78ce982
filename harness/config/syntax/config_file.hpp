// Reads one configuration file, in the syntax that its name and its contents show.
#pragma once

#include <string>
#include <vector>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {

struct ConfigFile {
  /// All but the first describe how an application is deployed.
  enum class Kind : std::uint8_t { application, variables, kubernetes, compose, helm_values };

  Kind kind{};
  std::vector<Document> documents;
  /// The environment variables that a .env file or a manifest sets. A later one wins.
  Document variables;
  /// The properties on the application's command line, which win over variables. A later one wins.
  Document arguments;
  /// Keys that no framework reads, such as those of another section of an INI file. The user's own
  /// code or chart may pass them on.
  Document other_keys;
  /// The name of the container or the Compose service that all of this belongs to.
  std::string container;
  std::vector<NotUnderstood> not_understood;
};

/// What is needed to read a manifest, besides its text.
struct Surroundings {
  /// The container that the user has chosen, and failing that the application's name.
  std::string container;
  std::string application;
  /// The variables of --env-file, which Compose substitutes.
  Document variables;
  /// As `Choices::environment`.
  Lookup shell;
  /// False if the user has given the application's own file too.
  bool is_the_only_file = true;
};

ConfigFile read_config_file(const std::string& path, const Surroundings& surroundings);
/// Reads a manifest if the name is that of a YAML file, and otherwise lines of NAME=value.
ConfigFile read_variables_file(const std::string& path, const Surroundings& surroundings);

/// Parses the text as YAML or as properties, by the extension in `name`.
std::vector<Document> parse_by_name(const std::string& name, std::string_view text,
                                    const std::string& source);
bool is_a_file(const std::string& path);

/// Returns what a Kubernetes manifest, a Compose file or a chart's values give to the one container
/// that configures a Kafka consumer. Empty if the documents are none of these.
std::optional<ConfigFile> read_manifest(const std::vector<Document>& documents,
                                        const Surroundings& surroundings = {});

/// Fills `file.arguments` from the words of a command and from the file's variables: -Dkey=value,
/// SPRING_APPLICATION_JSON and --key=value.
void read_arguments(ConfigFile& file, const Document& command);

/// If an INI file has sections, this keeps only those that configure the consumer and the producer.
/// The producer's keys get the prefix "producer.".
void keep_the_consumers_sections(ConfigFile& file);

}  // namespace idemsim::harness::config

// Finds the properties that reach a Java application by other ways than its files and variables.
// From the lowest priority up, Spring Boot takes -Dkey=value, SPRING_APPLICATION_JSON and
// --key=value.
#include <boost/algorithm/string.hpp>

#include "harness/config/syntax/config_file.hpp"

namespace idemsim::harness::config {
namespace {

Entry argument_entry(const std::string& key, std::string value, const Entry& holder) {
  return {.key = key, .value = std::move(value), .place = holder.place, .variable = key};
}

// Splits at blanks, except inside quotes or braces, and removes the quotes. Quotes around several
// flags, as after `sh -c`, do not hold them together.
std::vector<std::string> words_of_command(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  int braces = 0;
  for (const char letter : text) {
    if (letter == '{') ++braces;
    if (letter == '}' && braces > 0) --braces;
    if (braces == 0 && (letter == '"' || letter == '\'')) {
      const bool opens_a_value = quote == 0 && words.back().ends_with('=');
      if (opens_a_value || quote == letter) quote = opens_a_value ? letter : '\0';
    } else if (braces == 0 && quote == 0 && boost::is_space()(letter)) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  return words;
}

void add_flags(Document& found, const Entry& holder, std::string_view sign) {
  if (!boost::contains(holder.value, sign)) return;
  for (const std::string& word : words_of_command(holder.value)) {
    const std::size_t equals = word.find('=');
    if (!word.starts_with(sign) || equals == std::string::npos) continue;
    const std::string key = word.substr(sign.size(), equals - sign.size());
    if (!boost::contains(key, ".")) continue;
    Entry& flag = found.emplace_back(argument_entry(key, word.substr(equals + 1), holder));
    if (boost::contains(flag.value, "$") || flag.value.ends_with("..."))
      flag.unknown = holder.unknown;
  }
}

// JSON is YAML too.
void add_json(ConfigFile& file, const Entry& holder) {
  std::vector<Document> documents;
  try {
    documents = parse_yaml(holder.value, *holder.place.source);
  } catch (const InputError& /*not_json*/) {
    documents.clear();
  }
  if (documents.empty() && (!holder.value.empty() || !holder.unknown.empty()))
    file.not_understood.push_back(
        {holder.place_with_key(), "this value could not be read as JSON"});
  for (const Document& document : documents) {
    for (const Entry& entry : document)
      file.arguments.push_back(argument_entry(entry.key, entry.value, holder));
  }
}

}  // namespace

void read_arguments(ConfigFile& file, const Document& command) {
  Document holders = file.variables;
  holders.insert(holders.end(), command.begin(), command.end());
  Document program_arguments;
  for (const Entry& holder : holders) {
    add_flags(file.arguments, holder, "-D");
    add_flags(program_arguments, holder, "--");
  }
  holders.insert(holders.end(), file.arguments.begin(), file.arguments.end());
  holders.insert(holders.end(), program_arguments.begin(), program_arguments.end());
  for (const Entry& holder : holders) {
    if (!holder.variable.empty() && holder.key == "spring.application.json") add_json(file, holder);
  }
  file.arguments.insert(file.arguments.end(), program_arguments.begin(), program_arguments.end());
}

}  // namespace idemsim::harness::config

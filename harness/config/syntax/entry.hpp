// A configuration file as flat keys and values, whatever its syntax.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"

namespace idemsim::harness::config {

/// A part of a file that could change a verdict, and that was not followed or is not modelled.
struct NotUnderstood {
  /// Its path is the key.
  Place place;
  std::string cause;
};

struct Entry {
  /// As written, with dots between the levels of YAML and "[0]" for an item of a list.
  std::string key;
  /// The value may be a secret, so it is shown only if it belongs to a modelled setting.
  std::string value;
  Place place;
  /// For an environment variable, its name. `key` is then that name in lower case, with dots.
  std::string variable;
  /// If a variable is set but its value is not known here, as with a Secret, this says why.
  std::string unknown;
  /// True for a YAML key with nothing after it.
  bool is_null = false;

  const std::string& name_as_written() const { return variable.empty() ? key : variable; }
  /// The place with the key as its path, unless the key looks like the second half of a secret.
  Place place_with_key() const;
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(place.describe(cause));
  }
};

/// The entries of one document, in file order. A file may hold several documents.
using Document = std::vector<Entry>;

/// Parses text as java.util.Properties does. As in Spring Boot, `#---` begins another document.
std::vector<Document> parse_properties(std::string_view text, const std::string& source);

/// Parses text as Spring Boot does: YAML 1.1 with merge keys, and with duplicate keys refused.
std::vector<Document> parse_yaml(std::string_view text, const std::string& source);

/// Returns the value of a property or an environment variable, if it has one.
using Lookup = std::function<std::optional<std::string>(const std::string& name)>;

/// Parses the lines of a .env file, and substitutes its earlier variables in later ones. `shell`
/// may be null.
Document parse_env(std::string_view text, const std::string& source, const Lookup& shell = {});

/// A short text of letters, digits and the given punctuation is unlikely to contain a secret.
bool is_safe_to_print(std::string_view text, const char* punctuation);

Entry variable_entry(const std::string& name, std::string value, Place place);

}  // namespace idemsim::harness::config

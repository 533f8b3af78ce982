// A configuration file as flat keys and values, whatever its syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"

namespace idemsim::harness::config {

struct Entry {
  /// As written, with dots between the levels of YAML and "[0]" for an item of a list.
  std::string key;
  /// It may be a secret. Only that of a modelled setting is ever shown.
  std::string value;
  Place place;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(place.describe(cause));
  }
};

/// In file order.
using Document = std::vector<Entry>;

/// As java.util.Properties reads it. A line `#---` begins another document, as in Spring Boot.
std::vector<Document> parse_properties(std::string_view text, const std::string& source);

/// As Spring Boot reads it: YAML 1.1, with merge keys, and no key twice in a mapping.
std::vector<Document> parse_yaml(std::string_view text, const std::string& source);

}  // namespace idemsim::harness::config

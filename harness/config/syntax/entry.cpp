#include "harness/config/syntax/entry.hpp"

#include <boost/algorithm/string.hpp>

namespace idemsim::harness::config {

Place Entry::place_with_key() const {
  const std::string& name = name_as_written();
  return {place.source, place.line, is_safe_to_print(name, "._-[]") ? name : ""};
}

bool is_safe_to_print(std::string_view text, const char* punctuation) {
  return text.size() < 256 && boost::all(text, boost::is_alnum() || boost::is_any_of(punctuation));
}

// A name with dots is a property's own name, in which the case of the letters can matter to Kafka.
Entry variable_entry(const std::string& name, std::string value, Place place) {
  const bool is_a_property = boost::contains(name, ".") && !boost::contains(name, "_");
  return {
      .key = is_a_property ? name : boost::replace_all_copy(boost::to_lower_copy(name), "_", "."),
      .value = std::move(value),
      .place = std::move(place),
      .variable = name};
}

}  // namespace idemsim::harness::config

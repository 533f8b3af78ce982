// One record that the user has copied from a topic, from which `idemsim new --record` drafts a
// service file.
#pragma once

#include <string>
#include <vector>

#include "harness/format/json/value.hpp"

namespace idemsim::live {

struct SampleRecord {
  /// Empty unless the sample names it.
  std::string topic;
  /// The "record" of a service file, with placeholders where the sample has ids.
  harness::Value record;
  /// The field that was taken for the order's id.
  std::string id_field;
};

/// The text is the record's value, or an object with "value" or "value_from", and any of "topic",
/// "key" and "headers". Throws an InputError that names the place and the cause.
SampleRecord parse_sample_record(std::string_view text, const std::string& path);

}  // namespace idemsim::live

// The table of settings. Scenario files, --set, `idemsim list settings`, the schema and the manual
// all use this one table.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// How a setting's value is written: its type, and any keywords that it accepts. The JSON schema is
/// generated from this.
struct Shape {
  enum class Type : std::uint8_t {
    words,
    structured,
    text,
    flag,
    count,
    real,
    duration,
    milliseconds,
    latency,
    list,
    count_or_text,
  };

  Type type{};
  std::span<const std::string_view> words;
};

struct Setting {
  /// SECTION.KEY, or a top-level KEY. Only the first dot splits.
  std::string_view name;
  Shape shape;
  std::string_view default_value;
  std::string_view meaning;
  /// Stores the value in the scenario. It is null for keys such as "script" that are read
  /// elsewhere.
  void (*read)(Scenario&, const Value&);

  std::string_view section() const {
    const std::size_t dot = name.find('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  std::string_view key() const { return name.substr(name.find('.') + 1); }
};

std::span<const Setting> settings();

/// Throws an InputError that points at `place` if no setting has this name.
const Setting& find_setting(std::string_view name, const Place& place);

/// Applies the file's settings, and refuses every key that the format does not have.
void read_settings(const Value& root, Scenario& scenario);

}  // namespace idemsim::harness

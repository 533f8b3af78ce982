// The one table of settings, behind scenario files, --set, `idemsim list settings` and the manual.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

/// What a value is written as, for the schema: its type, or one of some words.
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
  /// Null for the parts that have a reader of their own.
  void (*read)(Scenario&, const Value&);

  std::string_view section() const {
    const std::size_t dot = name.find('.');
    return name.substr(0, dot == std::string_view::npos ? 0 : dot);
  }
  std::string_view key() const { return name.substr(name.find('.') + 1); }
};

std::span<const Setting> settings();

/// Refuses a name that is no setting, and blames `place` for it.
const Setting& find_setting(std::string_view name, const Place& place);

/// Applies the file's settings, and refuses every key that the format does not have.
void read_settings(const Value& root, Scenario& scenario);

}  // namespace idemsim::harness

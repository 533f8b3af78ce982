// The result of `idemsim config`: every effective value, and the risks that follow from them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/config/import/import.hpp"

namespace idemsim::harness::config {

struct Effective {
  /// Kafka's name for a consumer property, or idemsim's name for any other setting.
  std::string name;
  /// Durations are in milliseconds.
  Value value;
  /// A file and line, a flag, or "default".
  std::string source;
};

struct Summary {
  Import import;
  std::vector<Effective> settings;
  std::vector<std::string> hazards;
};

/// Throws an InputError for settings that the real client would refuse at start-up.
Summary summarise(Import import, std::span<const Override> later);

}  // namespace idemsim::harness::config

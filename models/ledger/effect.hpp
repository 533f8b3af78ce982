// An effect is something other than the charge that an order is to bring about, such as an email
// or a record in an output topic.
#pragma once

#include <cstdint>
#include <string>

namespace idemsim {

/// A position in the run's list of effects.
enum class EffectId : std::uint32_t {};

enum class Times : std::uint8_t { exactly_once, at_least_once, at_most_once, any };

struct ExpectedEffect {
  std::string name;
  Times times = Times::exactly_once;
  /// If this is not empty, the effect is a record that a read_committed reader sees in this topic.
  std::string topic;

  bool is_too_many(std::uint32_t count) const {
    return count > 1 && (times == Times::exactly_once || times == Times::at_most_once);
  }
  bool is_too_few(std::uint32_t count) const {
    return count == 0 && (times == Times::exactly_once || times == Times::at_least_once);
  }
};

}  // namespace idemsim

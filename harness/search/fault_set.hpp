// Kinds of fault, by action and service, as --faults and the guarantees name them.
#pragma once

#include <bitset>
#include <optional>
#include <span>
#include <string>

#include "harness/format/json/value.hpp"
#include "harness/spec/scenario.hpp"

namespace idemsim::harness {

struct FaultKind {
  Action action{};
  /// Empty for the actions that are about no service.
  std::optional<Service> service;

  /// Such as "crash" or "outage:redis".
  std::string name() const;
  friend bool operator==(const FaultKind&, const FaultKind&) = default;
};

inline constexpr std::size_t fault_kind_count = 45;

/// By action, then service.
std::span<const FaultKind, fault_kind_count> fault_kinds();

/// By place in `fault_kinds()`.
using FaultSet = std::bitset<fault_kind_count>;

FaultSet default_faults();

/// Reads a list of "default", "all", actions, ACTION:SERVICE, and services, which stand for their
/// drop, fail, delay, isolate, outage and slow. A word with "-" before it is taken away from those
/// before it, or from the default if it comes first.
FaultSet read_faults(const Value& list);

/// The shortest words that `read_faults` reads as this set, taking nothing away.
std::vector<std::string> words_for(const FaultSet& faults);

}  // namespace idemsim::harness

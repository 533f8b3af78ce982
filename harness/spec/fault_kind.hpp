// A kind of fault is an action, together with the service that it is aimed at if it has one. These
// are the units that --faults chooses among, and that an executor says it can play.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <string>

#include "harness/spec/actions.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness {

struct FaultKind {
  Action action{};
  /// Empty for an action that is not about a service.
  std::optional<Service> service;

  /// Such as "crash" or "outage:redis".
  std::string name() const {
    std::string text(name_of(action));
    if (service) text.append(":").append(name_of(*service));
    return text;
  }
  friend bool operator==(const FaultKind&, const FaultKind&) = default;
};

/// Calls `visit` with each kind, by action and then by service.
template <class Visit>
constexpr void for_each_fault_kind(Visit visit) {
  for (const ActionInfo& info : actions) {
    if (info.services.empty()) visit(FaultKind{info.action, std::nullopt});
    for (std::size_t number = 0; number < names<Service>.size(); ++number) {
      const auto service = static_cast<Service>(number);
      if (info.services.contains(service)) visit(FaultKind{info.action, service});
    }
  }
}

inline constexpr std::size_t fault_kind_count = [] {
  std::size_t count = 0;
  for_each_fault_kind([&count](FaultKind /*kind*/) { ++count; });
  return count;
}();

inline constexpr auto all_fault_kinds = [] {
  std::array<FaultKind, fault_kind_count> kinds;
  std::size_t count = 0;
  for_each_fault_kind([&](FaultKind kind) { kinds.at(count++) = kind; });
  return kinds;
}();

constexpr std::span<const FaultKind, fault_kind_count> fault_kinds() { return all_fault_kinds; }

/// Indexed by position in `fault_kinds()`.
using FaultSet = std::bitset<fault_kind_count>;

/// The kinds for which `test(kind)` holds.
template <class Test>
FaultSet fault_kinds_where(Test test) {
  FaultSet set;
  for (std::size_t kind = 0; kind < fault_kind_count; ++kind) set[kind] = test(fault_kinds()[kind]);
  return set;
}

}  // namespace idemsim::harness

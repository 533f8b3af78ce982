// The costs and counts that reports set side by side. Every one is simulated.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/spec/result.hpp"
#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

struct Figure {
  enum class Unit : std::uint8_t { count, rate, milliseconds, bytes, cents };
  std::string_view key;
  std::string_view heading;
  Unit unit{};
  double (*of)(const harness::RunResult&);

  std::string shown(double value) const;
  /// From a `spread`, which has each figure's `min`, `median` and `max` over the seeds.
  double in(const Json& spread, const char* which = "median") const;
  /// Such as "12 to 15". Empty if the seeds agree.
  std::string range_in(const Json& spread) const;
};

/// Stored results list a run's figures in this order, so new ones go at the end.
std::span<const Figure> figures();
const Figure& figure(std::string_view key);

}  // namespace idemsim::reports

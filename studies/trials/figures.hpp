// The costs and counts that reports put side by side. All of them are simulated.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "harness/spec/result.hpp"

namespace idemsim::studies {

/// How one figure varied over the seeds of a trial.
struct Spread {
  double min = 0;
  double median = 0;
  double max = 0;
};

struct Spreads {
  /// In the order of `figures()`.
  std::vector<Spread> by_figure;
};

struct Figure {
  enum class Unit : std::uint8_t { count, rate, milliseconds, bytes, cents };
  /// The name in JSON and CSV.
  std::string_view key;
  std::string_view heading;
  Unit unit{};
  double (*of)(const harness::RunResult&);
  /// A latency is 0 for a run that charged nothing. That is no measurement, so reports leave it
  /// out.
  bool needs_a_charge = false;

  bool is_missing(double value) const { return needs_a_charge && value == 0; }

  /// This figure must be an element of `figures()`, and not a copy of one.
  const Spread& in(const Spreads& spreads) const;
};

/// Stores list a run's figures in this order, so add new ones at the end.
std::span<const Figure> figures();
const Figure& figure(std::string_view key);

}  // namespace idemsim::studies

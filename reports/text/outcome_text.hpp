// A comparison's document, read as a grid.
#pragma once

#include <string>
#include <vector>

#include "reports/data/json_parts.hpp"

namespace idemsim::reports {

/// Of anything with `verdict` and `violations`: "ok", "-", "?", "n/a", "DBL", "D+L" and so on.
std::string mark_of(const Json& cell);
/// The same in words, such as "safe, not exercised" or "double charge and lost order".
std::string outcome_of(const Json& cell);

class Matrix {
 public:
  explicit Matrix(const Json& document);

  std::size_t place_of(std::size_t charge, std::size_t scenario, std::size_t strategy) const {
    return (charge * scenarios.size() + scenario) * strategies.size() + strategy;
  }
  const Json& at(std::size_t charge, std::size_t scenario, std::size_t strategy) const {
    return cells.at(place_of(charge, scenario, strategy));
  }
  std::size_t safe_in(std::size_t charge, std::size_t strategy) const;
  /// Those that were safe in the most scenarios.
  std::vector<std::size_t> best(std::size_t charge) const;
  /// Such as "inbox, outbox were safe in 14 of 15 scenarios".
  std::string answer(std::size_t charge) const;
  /// Such as "Gateway charge (a call that no rollback undoes)", in two parts.
  std::pair<std::string_view, std::string_view> kind_of(std::size_t charge) const;
  /// What a cell does and does not show.
  std::string caveat() const;

  const Json& cells;
  std::vector<std::string> charges;
  std::vector<std::string> scenarios;
  std::vector<std::string> strategies;
  std::uint32_t seeds = 1;
};

}  // namespace idemsim::reports

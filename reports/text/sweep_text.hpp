// A sweep's document: which figures move, where the cliff is, and a plot for a terminal.
#pragma once

#include <string>
#include <vector>

#include "studies/trials/figures.hpp"

namespace idemsim::reports {

class Sweep {
 public:
  explicit Sweep(const Json& document);

  std::string title() const;
  /// Each completes "At ...". Where no outcome changes, it is the steepest step of a figure.
  std::vector<std::string> cliffs() const;
  /// Such as "double charge in 3 of 5".
  std::string outcome_at(const Json& point) const;
  /// Such as "with database.iops=100". Empty with one setting.
  std::string line_of(const Json& point) const;
  std::string caveat() const;
  std::string text() const;

  /// In lines along the first setting, one line for each value of the second.
  const Json& points;
  std::vector<std::string> settings;
  std::size_t line_length = 0;
  /// The figures that differ by more than a twentieth between points, the weightiest first.
  std::vector<const Figure*> moving;

 private:
  std::string step_to(std::size_t point) const;

  const Json& document_;
};

}  // namespace idemsim::reports

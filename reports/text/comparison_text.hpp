// A comparison for a terminal, and the sentences that the other formats share with it.
#pragma once

#include <string>
#include <string_view>

#include "studies/compare/comparison.hpp"

namespace idemsim::reports {

struct ChargeHeading {
  /// Such as "Gateway charge".
  std::string_view kind;
  std::string_view meaning;
};
ChargeHeading charge_heading(ChargeKind charge);

/// Such as "inbox, outbox were safe in 14 of 15 scenarios". `charge` is an index into `charges`.
std::string best_sentence(const studies::Comparison& comparison, std::size_t charge);
/// What a cell does and does not show.
std::string caveat_of(const studies::Comparison& comparison);

/// The matrix for each kind of charge, the legend, and the story of the first failure.
std::string comparison_text(const studies::Comparison& comparison);

}  // namespace idemsim::reports

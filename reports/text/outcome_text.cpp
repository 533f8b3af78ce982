#include "reports/text/outcome_text.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "harness/spec/names.hpp"

namespace idemsim::reports {

std::string mark_of(const studies::Outcome& outcome) {
  if (outcome.only_parks()) return "prk";
  if (outcome.verdict == Verdict::safe) return outcome.exercised ? "ok" : "-";
  if (outcome.verdict == Verdict::inconclusive) return outcome.applicable ? "?" : "n/a";
  const auto mark = [&outcome](std::size_t place) {
    return harness::violation_table.at(index(outcome.violations.at(place))).code;
  };
  if (outcome.violations.size() == 1) return std::string(mark(0));
  return {mark(0).front(), '+', outcome.violations.size() == 2 ? mark(1).front() : '+'};
}

std::string outcome_text(const studies::Outcome& outcome) {
  if (outcome.only_parks()) return "safe, but an order was parked";
  if (outcome.verdict == Verdict::safe)
    return outcome.exercised ? "safe" : "safe, but nothing was redelivered";
  if (outcome.verdict == Verdict::inconclusive)
    return outcome.applicable ? "inconclusive" : "not applicable";
  std::string text = fmt::format("{}", fmt::join(harness::names_of(outcome.violations), " and "));
  std::ranges::replace(text, '-', ' ');
  return text;
}

}  // namespace idemsim::reports

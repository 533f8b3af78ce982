// The first screen of the HTML report: which recipe to use, why, with which settings, at what cost.
#pragma once

#include <optional>

#include "reports/data/json_parts.hpp"
#include "studies/compare/comparison.hpp"

namespace idemsim::reports {

/// The parameters `charge`, `scenario` and `strategy` are indexes into the comparison's lists.
Json answer_view(const studies::Comparison& comparison, std::size_t charge);

/// What to change so that a violated cell's run is safe, as story.js shows it. Null if nothing that
/// was tried does that.
Json fix_view(const studies::Comparison& comparison, std::size_t charge, std::size_t scenario,
              std::size_t strategy);

/// A sentence or two for each scenario in which every strategy has a violation.
Json beyond_every_strategy(const studies::Comparison& comparison);

/// The fix of every red cell in the crash windows: the best strategy whose own map has none. Null
/// if there is no such strategy.
Json fix_of_crash_windows(const studies::Comparison& comparison, std::size_t charge);

}  // namespace idemsim::reports

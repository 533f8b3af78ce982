// Says where the clock of a run on real servers has leapt.
#pragma once

#include <span>
#include <string>

#include <fmt/format.h>

#include "live/clock/pace.hpp"

namespace idemsim::reports {

/// A sentence, or nothing if there was no leap.
inline std::string leap_text(std::span<const live::Leap> leaps) {
  const auto rounded = [](Duration exact) {
    return format_duration(std::chrono::round<std::chrono::seconds>(exact));
  };
  constexpr std::size_t most_listed = 3;
  if (leaps.size() > most_listed) {
    return fmt::format(
        "The clock leapt {} times between {} and {}. Nothing ran during a leap, as on a suspended "
        "machine.",
        leaps.size(), rounded(leaps.front().from), rounded(leaps.back().to));
  }
  std::string text;
  for (const auto& [from, to] : leaps)
    text += fmt::format("{} from {} to {}", text.empty() ? "The clock leapt" : ", and",
                        rounded(from), rounded(to));
  return text.empty() ? text : text + ". Nothing ran meanwhile, as on a suspended machine.";
}

}  // namespace idemsim::reports

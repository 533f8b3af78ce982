// One piece of a search's work, and its form in a journal.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "harness/search/search.hpp"

namespace idemsim::harness {

/// The lesser of two tells the plainer story.
using Complexity = std::tuple<std::size_t, Duration::rep, std::ptrdiff_t>;
Complexity complexity_of(const Scenario& scenario);

struct SearchUnit {
  enum class Origin : std::uint8_t { played, recalled, left_to_another };
  /// What one single fault did, for the crash-window map.
  struct Mark {
    sim::Phase phase{};
    Operation operation{};
    std::uint32_t ordinal = 0;
    Action action{};
    CrashWindow::Cell cell;
  };

  Coverage coverage;
  std::vector<Mark> marks;
  bool interrupted = false;
  Origin origin = Origin::played;
  /// A journal holds these in place of `coverage.plainest`.
  std::array<std::optional<Complexity>, violation_count> finds;
};

std::string encode(const SearchUnit& share);
SearchUnit decode_share(const std::string& text);

/// Equal for searches that try the same faults.
std::string key_of(const Alphabet& alphabet);

}  // namespace idemsim::harness

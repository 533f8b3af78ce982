#include "harness/search/length_series.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

// After an outage, a client comes back at the next step of a back-off that has been growing. So a
// longer outage can take this much longer to recover from. Lettuce's back-off is the longest.
constexpr Duration longest_reconnect_wait = std::chrono::seconds(30);

bool differ_only_in_length(const Placement& one, const Placement& other, const Alphabet& alphabet) {
  Fault fault = alphabet.faults[one.fault];
  fault.duration = alphabet.faults[other.fault].duration;
  fault.from_ladder = alphabet.faults[other.fault].from_ladder;
  return fault == alphabet.faults[other.fault] && one.target == other.target &&
         info_of(fault.action()).length_only_sets_its_end;
}

}  // namespace

std::vector<LengthSeries> series_among(std::span<const Branch> branches, const Alphabet& alphabet) {
  std::vector<LengthSeries> all;
  std::size_t first_at_this_point = 0;
  for (const Branch& branch : branches) {
    if (!all.empty() && all.back().front()->placement.point != branch.placement.point)
      first_at_this_point = all.size();
    const auto candidates = std::span(all).subspan(first_at_this_point);
    const auto series = std::ranges::find_if(candidates, [&](const LengthSeries& each) {
      return differ_only_in_length(each.front()->placement, branch.placement, alphabet);
    });
    (series == candidates.end() ? all.emplace_back() : *series).push_back(&branch);
  }
  return all;
}

bool ends_alike(const Fault& shorter, const RunResult& shorter_run, const Fault& longer, Time start,
                std::span<const Stretch> stretches) {
  if (was_cut_short(shorter_run.ending)) return false;
  const Time shorter_end = start + shorter.duration;
  Duration recovery = std::max(Time(shorter_run.simulated) - shorter_end, Duration::zero());
  if (longer.service() && !is_about_the_call(longer.action())) recovery += longest_reconnect_wait;
  return std::ranges::any_of(stretches, [&](const Stretch& still) {
    return still.from < shorter_end && start + longer.duration + recovery < still.to;
  });
}

}  // namespace idemsim::harness

#include "studies/verify/world_search.hpp"

#include <algorithm>
#include <utility>

#include "base/work_units.hpp"
#include "studies/verify/slice_player.hpp"

namespace idemsim::studies {

void VerifyUnit::add_lines(const std::vector<bool>& reached) {
  if (lines_reached.size() < reached.size()) lines_reached.resize(reached.size());
  for (std::size_t line = 0; line < reached.size(); ++line) {
    if (reached[line]) lines_reached[line] = true;
  }
}

Duration length_of(const harness::Step& step) {
  const bool kills = info_of(step.action).timing == harness::Timing::until_restart;
  return step.wait + step.duration +
         (kills ? step.restart_after.value_or(Duration::zero()) : Duration::zero());
}

bool VerifyUnit::is_violated() const {
  return std::ranges::any_of(failures, [](const Failure& failure) {
    return failure.signature.cause != Cause::limit && !failure.signature.is_accepted;
  });
}

bool VerifyUnit::blames(Cause cause) const {
  return std::ranges::any_of(
      failures, [cause](const Failure& failure) { return failure.signature.cause == cause; });
}

void WorldsResult::append(const WorldsResult& later) {
  total.merge(later.total);
  parts.insert(parts.end(), later.parts.begin(), later.parts.end());
  has_every_shard = has_every_shard && later.has_every_shard;
  complete = complete && later.complete;
}

void VerifyUnit::merge(const VerifyUnit& later) {
  runs += later.runs;
  runs_with_several_faults += later.runs_with_several_faults;
  unfinished += later.unfinished;
  not_fired += later.not_fired;
  not_reproduced |= later.not_reproduced;
  if (lua_bug.empty()) lua_bug = later.lua_bug;
  left_out += later.left_out;
  // Only those of the first search that has any are passed on.
  if (recoveries.situations.empty()) recoveries = later.recoveries;
  usage.merge(later.usage);
  faults_fired += later.faults_fired;
  kinds |= later.kinds;
  most_faults = std::max(most_faults, later.most_faults);
  lengths.insert(later.lengths.begin(), later.lengths.end());
  too_many_scripts |= later.too_many_scripts;
  interrupted |= later.interrupted;
  add_lines(later.lines_reached);
  parked_by.insert(later.parked_by.begin(), later.parked_by.end());
  for (const Failure& failure : later.failures) {
    const auto known = std::ranges::find_if(failures, [&failure](const Failure& other) {
      return other.signature == failure.signature && other.premise == failure.premise;
    });
    if (known == failures.end()) {
      failures.push_back(failure);
    } else if (failure.complexity < known->complexity) {
      *known = failure;
    }
  }
}

WorldsResult search_worlds(const Subject& subject, std::span<const WorldSearch> searches,
                           const VerifyControl& control, std::string_view stage) {
  struct Slice {
    std::size_t search;
    std::uint32_t number;
  };
  std::vector<Slice> slices;
  for (std::size_t search = 0; search < searches.size(); ++search) {
    for (std::uint32_t number = 0; number < searches[search].plan.slices; ++number)
      slices.push_back({search, number});
  }

  WorldsResult result;
  result.parts.resize(searches.size());
  std::uint64_t played = 0;
  const ReferenceSettings reference(subject);
  const WorkUnits<VerifyUnit> work{
      .count = slices.size(),
      .jobs = control.jobs,
      .journal = control.journal,
      // A unit that was played before an output was known is other work.
      .key_prefix = subject.outputs_seen(),
      .is_finished = [](const VerifyUnit& unit) { return !unit.interrupted; }};
  result.has_every_shard = run_work_units(
      work, [&] { return Classifier(reference, control.out_of_time); },
      [&](Classifier& classifier, std::uint64_t number, Attempt /*attempt*/) {
        const Slice& slice = slices[number];
        return play_slice(searches[slice.search], slice.number, subject.request().accepted,
                          classifier, control);
      },
      [&](std::uint64_t number, VerifyUnit unit) {
        for (const VerifyUnit::Failure& failure : unit.failures) {
          const auto& [violation, diagnosis, cause, is_accepted] = failure.signature;
          if (control.on_violation && cause != Cause::limit && !is_accepted)
            control.on_violation(violation, cause == Cause::handler ? diagnosis.line : 0);
        }
        result.total.merge(unit);
        WorldsResult::Part& part = result.parts[slices[number].search];
        unit.failures.clear();
        part.total.merge(unit);
        // Another thread may have found a failure in a later unit before the interruption.
        if (unit.interrupted) return true;
        ++part.slices_played;
        ++played;
        if (control.progress) control.progress({stage, number + 1, slices.size()});
        return !(subject.request().fail_fast && result.total.is_violated());
      });
  result.complete = played == slices.size() &&
                    result.total.unfinished + result.total.not_fired == 0 &&
                    !result.total.too_many_scripts && result.total.lua_bug.empty();
  return result;
}

}  // namespace idemsim::studies

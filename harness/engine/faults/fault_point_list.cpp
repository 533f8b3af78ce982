#include "harness/engine/faults/fault_point_list.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {
namespace {

// Longer than a reply takes to travel back, and shorter than any back-off that matters.
constexpr Duration directly_after = std::chrono::milliseconds(50);
// A handler that makes one kind of call more often than this in a delivery is taken to be retrying.
constexpr std::uint32_t most_ordinals = 8;
constexpr std::size_t most_points = 20'000;
constexpr int attempts_listed = 3;

}  // namespace

void FaultPointList::add(const FaultPoint& point) {
  if (has_overflowed()) return;
  const Trigger& trigger = point.trigger;
  Attempts& attempts =
      attempts_[{point.steps_fired, point.generation, point.caller, trigger.order,
                 trigger.operation, trigger.phase, std::min(point.ordinal, most_ordinals)}];
  if (attempts.listed < attempts_listed) {
    ++attempts.listed;
    attempts.latest = points_.size();
    points_.emplace_back();
  }
  // From the third attempt on, each one replaces the one before.
  FaultPoint& listed = points_[attempts.latest] = point;
  const std::optional<Reply> reply = std::exchange(previous_reply_, {});
  listed.follows_own_reply =
      trigger.phase == sim::Phase::before && reply && reply->caller == point.caller &&
      reply->steps_fired == point.steps_fired && point.at - reply->at < directly_after;
  if (trigger.phase == sim::Phase::after && attempts.listed < attempts_listed)
    previous_reply_ = {point.caller, point.at, point.steps_fired};
}

bool FaultPointList::has_overflowed() const { return points_.size() > most_points; }

std::vector<FaultPoint> FaultPointList::in_order() && {
  std::ranges::sort(points_, {}, &FaultPoint::number);
  return std::move(points_);
}

}  // namespace idemsim::harness

#include "harness/engine/faults/fault_point_list.hpp"

#include <algorithm>
#include <utility>

namespace idemsim::harness {
namespace {

// Longer than a reply takes to travel back, and shorter than any back-off that matters.
constexpr Duration directly_after = std::chrono::milliseconds(50);
// Half of the second by which a timed fault outlasts a time limit.
constexpr Duration closely_after = std::chrono::milliseconds(500);
constexpr std::size_t most_points = 20'000;

}  // namespace

void FaultPointList::add(const FaultPoint& point) {
  if (has_overflowed()) return;
  const Trigger& trigger = point.trigger;
  const bool is_a_job_looking_for_work =
      point.situation != 0 && point.thread != 0 && !trigger.order;
  if (is_a_job_looking_for_work &&
      !situations_of_jobs_.emplace(point.steps_fired, point.situation).second) {
    previous_reply_.reset();
    handler_reply_.reset();
    return;
  }
  // Until a fault has fired, every call of a delivery is listed, and more of the redeliveries.
  const bool after_a_fault = point.steps_fired > 0;
  const std::uint32_t ordinal =
      after_a_fault ? std::min(point.ordinal, calls_before_a_loop) : point.ordinal;
  const int attempts_listed = after_a_fault ? listed_after_a_fault : listed_with_no_fault;
  Attempts& attempts = attempts_[{point.steps_fired, point.generation, point.caller, trigger.order,
                                  trigger.operation, trigger.phase, ordinal}];
  if (attempts.listed < attempts_listed) {
    ++attempts.listed;
    attempts.latest = points_.size();
    points_.emplace_back();
  }
  // Once the list has enough attempts, each further one replaces the one before.
  FaultPoint& listed = points_[attempts.latest] = point;
  const std::optional<Reply> reply = std::exchange(previous_reply_, {});
  listed.follows_own_reply =
      trigger.phase == sim::Phase::before && reply && reply->caller == point.caller &&
      reply->steps_fired == point.steps_fired && point.at - reply->at < directly_after;
  if (trigger.phase == sim::Phase::after && attempts.listed < attempts_listed)
    previous_reply_ = {point.caller, point.at, point.steps_fired};

  const bool by_a_handler = is_handler_operation(trigger.operation);
  listed.closely_follows_a_handler_call = by_a_handler && handler_reply_ &&
                                          handler_reply_->caller == point.caller &&
                                          handler_reply_->steps_fired == point.steps_fired &&
                                          point.at - handler_reply_->at < closely_after;
  if (!listed.closely_follows_a_handler_call)
    handler_reply_ = by_a_handler ? previous_reply_ : std::nullopt;
}

bool FaultPointList::has_overflowed() const { return points_.size() > most_points; }

std::vector<FaultPoint> FaultPointList::in_order() && {
  std::ranges::sort(points_, {}, &FaultPoint::number);
  return std::move(points_);
}

}  // namespace idemsim::harness

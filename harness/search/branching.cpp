#include "harness/search/branching.hpp"

#include <algorithm>

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

// Longer than a reply's way back, and shorter than any back-off that matters.
constexpr Duration straight_away = 50ms;
// A handler that makes one kind of call more often than this is in a loop.
constexpr std::uint32_t most_ordinals = 8;
constexpr std::size_t most_points = 20'000;
constexpr std::size_t most_branches = 1'000'000;

}  // namespace

// Of repeated attempts the first two are kept, and the last, which is the one that gets through.
void Branching::look(const FaultPoint& point) {
  const std::uint64_t number = points_++;
  if ((last_ != nullptr && number < last_->point) || kept_.size() > most_points) return;

  const Trigger& trigger = point.trigger;
  Attempts& attempts =
      attempts_[{point.steps_fired, point.generation, point.caller, trigger.order,
                 trigger.operation, trigger.phase, std::min(point.ordinal, most_ordinals)}];
  if (attempts.count < 3) {
    ++attempts.count;
    attempts.latest = kept_.size();
    kept_.emplace_back();
  }
  Kept& kept = kept_[attempts.latest];
  placer_.capture(point, number, kept.site);
  kept.after_own_reply =
      trigger.phase == sim::Phase::before && reply_ && reply_->caller == point.caller &&
      reply_->steps_fired == point.steps_fired && point.at - reply_->at < straight_away;
  reply_.reset();
  if (trigger.phase == sim::Phase::after && attempts.count < 3)
    reply_ = {point.caller, point.at, point.steps_fired};
}

std::optional<std::vector<Branch>> Branching::branches() const {
  if (kept_.size() > most_points) return std::nullopt;
  std::vector<const Kept*> in_order;
  in_order.reserve(kept_.size());
  for (const Kept& kept : kept_) in_order.push_back(&kept);
  std::ranges::sort(in_order, {}, [](const Kept* kept) { return kept->site.placement.point; });

  std::vector<Branch> all;
  std::vector<Placement> placements;
  for (const Kept* kept : in_order) {
    placements.clear();
    placer_.place(kept->site, placements);
    for (const Placement& each : placements) all.push_back({each, is_redundant(each, *kept)});
    if (all.size() > most_branches) return std::nullopt;
  }
  return all;
}

bool Branching::is_redundant(const Placement& placement, const Kept& kept) const {
  if (last_ != nullptr && placement.point == last_->point && commutes_with_last(placement))
    return true;
  const Fault& fault = placer_.alphabet().faults[placement.fault];
  const Action action = fault.action();
  if (is_about_the_call(action)) return false;

  // Nothing sees a store go wrong until it is called, or while a transaction is open in it. Kafka
  // is called all the time.
  if (const auto service = fault.service(); service && !info_of(action).depends_on_store_history) {
    if (service == service_of(placement.trigger.operation, placer_.world().charge)) return false;
    if (service != Service::kafka &&
        (service != Service::database || !kept.site.transaction_open)) {
      return true;
    }
  }
  // Between a reply and the caller's next request nothing outside the caller changes. Only a pause
  // of the caller can tell the two apart, by the clock that it has read in between.
  return kept.after_own_reply && (action != Action::pause || placement.target != placement.caller);
}

// Two faults at one point are tried in the alphabet's order alone, unless they act on one thing.
bool Branching::commutes_with_last(const Placement& placement) const {
  const Fault& earlier = placer_.alphabet().faults[last_->fault];
  const Fault& later = placer_.alphabet().faults[placement.fault];
  const auto acts_on_all = [](const Fault& fault) {
    return info_of(fault.action()).target == Target::group;
  };
  if (acts_on_all(earlier) || acts_on_all(later)) return false;
  if (placement.target && placement.target == last_->target) return false;
  if (later.action() == Action::resend && earlier.action() == Action::resend) return false;
  if (placement.fault == last_->fault && !placement.target) return later.action() != Action::delay;
  // A stop may need the start or the crash that came before it to leave a member running.
  return placement.fault < last_->fault && later.action() != Action::stop;
}

}  // namespace idemsim::harness

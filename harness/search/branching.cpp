#include "harness/search/branching.hpp"

#include "harness/search/races.hpp"

namespace idemsim::harness {

namespace {

constexpr std::size_t most_branches = 1'000'000;

// Two faults at one point are tried only in the alphabet's order, unless they act on the same
// thing.
bool commutes_with(const Placement& last, const Placement& placement, const Alphabet& alphabet) {
  const Action earlier = alphabet.faults[last.fault].action();
  const Action later = alphabet.faults[placement.fault].action();
  if (info_of(earlier).target == Target::group || info_of(later).target == Target::group)
    return false;
  if (placement.target && placement.target == last.target) return false;
  // A race is placed by the calls of the run before it, so it may be missing from the other order.
  if (earlier == Action::race) return false;
  if (later == Action::resend && earlier == Action::resend) return false;
  // The same fault twice adds nothing, except that two delays add up.
  if (placement.fault == last.fault && !placement.target) return later != Action::delay;
  // Whether a stop is allowed depends on the start or the crash that came before it.
  return placement.fault < last.fault && later != Action::stop;
}

// Whether the same fault at another point of this run has the same outcome.
bool is_covered_by_another_point(const Placement& placement, const FaultPoint& point,
                                 const FaultPlacer& placer) {
  const Fault& fault = placer.alphabet().faults[placement.fault];
  const Action action = fault.action();
  if (is_about_the_call(action) || fault.timeout_wins) return false;

  // Between two statements of a transaction, the handler neither tests a connection nor starts a
  // timeout. So not even a pause or an outage of the database can tell the two points apart.
  if (point.follows_own_reply && point.continues_a_transaction &&
      !info_of(action).depends_on_store_history)
    return true;
  // Nothing notices that a store has gone wrong until it is called, unless a transaction is open in
  // it. Kafka is called all the time.
  if (const auto service = fault.service(); service && !info_of(action).depends_on_store_history) {
    if (service == service_of(placement.trigger.operation, placer.world().charge)) return false;
    if (service != Service::kafka && (service != Service::database || !point.transaction_open))
      return true;
  }
  // A handler notices neither an outage of Kafka, nor that another consumer is paused, started or
  // stopped. So it makes no difference at which of its calls those begin.
  const bool is_unnoticed =
      fault.service() == Service::kafka ||
      (placement.target && placement.target != placement.caller && !kills(action));
  if (is_unnoticed && point.closely_follows_a_handler_call && action != Action::isolate)
    return true;

  // Between a reply and the caller's next request, nothing outside the caller changes. Only a pause
  // of the caller can tell the two points apart, by the clock that the handler read in between.
  return point.follows_own_reply &&
         (action != Action::pause || placement.target != placement.caller);
}

}  // namespace

PlayOptions options_for_branching(const Placement* last) {
  return {.record_points_from = last != nullptr ? last->point : 0};
}

void add_branches_at(std::span<const FaultPoint> points, const FaultPlacer& placer,
                     const Placement* last, std::vector<Branch>& branches) {
  const FaultPoint& point = points.front();
  std::vector<Placement> placements;
  placer.place(point, placements);
  for (const Placement& placement : placements) {
    const Fault& fault = placer.alphabet().faults[placement.fault];
    if (fault.action() == Action::race) {
      for (const Duration hold : holds_for(points, fault.duration))
        branches.emplace_back(Branch{placement}).placement.hold = hold;
      continue;
    }
    const bool commutes = last != nullptr && placement.point == last->point &&
                          commutes_with(*last, placement, placer.alphabet());
    branches.push_back({placement,
                        commutes || is_covered_by_another_point(placement, point, placer),
                        info_of(fault.action()).depends_on_store_history});
  }
}

std::optional<std::vector<Branch>> branches_of(const Playback& run, const FaultPlacer& placer,
                                               const Placement* last) {
  if (run.too_many_points) return std::nullopt;
  std::vector<Branch> branches;
  for (std::span points(run.points); !points.empty(); points = points.subspan(1)) {
    add_branches_at(points, placer, last, branches);
    if (branches.size() > most_branches) return std::nullopt;
  }
  return branches;
}

}  // namespace idemsim::harness

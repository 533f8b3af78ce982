#include "harness/search/random_faults.hpp"

#include <algorithm>
#include <limits>

#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

// Retrying through a fault of this length costs as much as hundreds of other runs.
constexpr Duration long_fault = 1h;
// That a scenario file can hold.
constexpr std::uint64_t highest_seed = std::numeric_limits<std::int64_t>::max();

}  // namespace

RandomFaults::RandomFaults(const FaultPlacer& placer, std::uint64_t seed, std::uint64_t calm_points)
    : placer_(placer),
      scenario_(placer.world()),
      random_(sim::key_of(seed & highest_seed, sim::hash_text("storm"))) {
  scenario_.seed = seed & highest_seed;
  const std::vector<Fault>& faults = placer.alphabet().faults;
  if (faults.empty()) return;

  const std::uint64_t thinning = std::uint64_t{1} << below(4);
  for (std::size_t kind = 0; kind < fault_kind_count; ++kind) enabled_[kind] = one_in(thinning);
  enabled_.set(faults[below(faults.size())].kind);

  const std::uint64_t most = std::clamp<std::uint64_t>(calm_points, 2, 64);
  faults_left_ = 1 + below(std::min(most, std::uint64_t{2} << below(6)));
  faults_left_ = std::min(faults_left_, limits::steps - scenario_.script.size());
  long_faults_left_ = one_in(16) ? 2 : 0;
  odds_ = std::max<std::uint64_t>(2, calm_points / (faults_left_ + 1));
  wake_odds_ = std::uint64_t{2} << below(5);
  exact_timing_ = one_in(2);
}

void RandomFaults::look(const FaultPoint& point) {
  if (faults_left_ == 0) return;
  // What a fault leads to is where the next one does harm: retries, redeliveries and rebalances.
  const bool in_wake = !kinds_.empty() && (!point.trigger.order || point.trigger.nth > 1 ||
                                           point.trigger.order == last_struck_);
  if (!one_in(in_wake ? wake_odds_ : odds_)) return;
  const std::optional<Placement> placement = choose(point);
  if (!placement) return;

  Step step = placer_.step_for(*placement);
  if (!exact_timing_) vary_timing(step, *placement);
  --faults_left_;
  long_faults_left_ -= placer_.alphabet().faults[placement->fault].duration >= long_fault ? 1 : 0;
  last_struck_ = point.order;
  kinds_.push_back(placer_.alphabet().faults[placement->fault].kind);
  scenario_.script.push_back(std::move(step));
}

// Every kind is as likely as another, however many lengths and targets it has.
std::optional<Placement> RandomFaults::choose(const FaultPoint& point) {
  const std::vector<Fault>& faults = placer_.alphabet().faults;
  FaultPlacer::Site site;
  placer_.capture(point, 0, site);
  std::vector<Placement> placements;
  placer_.place(site, placements);
  // A stop may be postponed, so it cannot go by who is running now.
  const std::optional<ConsumerId> mainstay = placer_.mainstay();
  std::erase_if(placements, [&](const Placement& placement) {
    const Fault& fault = faults[placement.fault];
    return !enabled_[fault.kind] || (fault.duration >= long_fault && long_faults_left_ == 0) ||
           (fault.action() == Action::stop && (!mainstay || placement.target == mainstay));
  });
  if (placements.empty()) return std::nullopt;

  const auto kind_of = [&faults](const Placement& each) { return faults[each.fault].kind; };
  std::vector<std::size_t> kinds;
  for (const Placement& each : placements) {
    if (kinds.empty() || kinds.back() != kind_of(each)) kinds.push_back(kind_of(each));
  }
  const auto chosen = std::ranges::equal_range(placements, kinds[below(kinds.size())], {}, kind_of);
  return chosen[static_cast<std::ptrdiff_t>(below(chosen.size()))];
}

void RandomFaults::vary_timing(Step& step, const Placement& placement) {
  const auto up_to = [this](Duration most) {
    return std::min<Duration>(most, 1ms * (1 + below(std::max<std::uint64_t>(1, most / 1ms))));
  };
  if (step.duration > 0s && one_in(2)) step.duration = up_to(step.duration);
  if (kills(step.action) && one_in(2)) {
    step.restart_after = up_to(2 * scenario_.kafka.consumer.session_timeout);
  }
  if (!is_about_the_call(step.action) && one_in(3)) {
    step.wait = up_to(10ms * (std::int64_t{1} << below(13)));
    step.consumer = placement.target;
  }
}

}  // namespace idemsim::harness

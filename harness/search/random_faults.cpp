#include "harness/search/random_faults.hpp"

#include <algorithm>
#include <limits>

#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

using namespace std::chrono_literals;

// Retrying through a fault of this length costs as much as hundreds of other runs.
constexpr Duration long_fault = 1h;
// The highest seed that a scenario file can hold.
constexpr std::uint64_t highest_seed = std::numeric_limits<std::int64_t>::max();

bool is_long(const Fault& fault) { return fault.length() >= long_fault; }

}  // namespace

RandomFaults::RandomFaults(const FaultPlacer& placer, std::uint64_t seed,
                           std::uint64_t fault_free_points)
    : placer_(placer),
      seed_(seed & highest_seed),
      // Changing this text would change the faults of every seed.
      draws_(sim::key_of(seed_, sim::hash_text("storm"))) {
  const std::vector<Fault>& faults = placer.alphabet().faults;
  if (faults.empty()) return;

  const std::uint64_t thinning = std::uint64_t{1} << draws_.below(4);
  for (std::size_t kind = 0; kind < fault_kind_count; ++kind)
    enabled_[kind] = draws_.one_in(thinning);
  enabled_.set(faults[draws_.below(faults.size())].kind);

  const std::uint64_t most = std::clamp<std::uint64_t>(fault_free_points, 2, 64);
  faults_left_ = 1 + draws_.below(std::min(most, std::uint64_t{2} << draws_.below(6)));
  faults_left_ =
      std::min<std::uint64_t>(faults_left_, limits::steps - placer.world().script.size());
  long_faults_left_ = draws_.one_in(16) ? 2 : 0;
  odds_ = std::max<std::uint64_t>(2, fault_free_points / (faults_left_ + 1));
  odds_after_a_fault_ = std::uint64_t{2} << draws_.below(5);
  exact_timing_ = draws_.one_in(2);
}

std::optional<Step> RandomFaults::operator()(const FaultPoint& point) {
  if (faults_left_ == 0) return std::nullopt;
  // A second fault does most harm in the retries, redeliveries and rebalances that follow a first.
  const bool follows_a_fault = !kinds_.empty() && (!point.trigger.order || point.trigger.nth > 1 ||
                                                   point.trigger.order == last_order_);
  if (!draws_.one_in(follows_a_fault ? odds_after_a_fault_ : odds_)) return std::nullopt;
  const std::optional<Placement> placement = choose(point);
  if (!placement) return std::nullopt;

  Step step = placer_.step_for(*placement);
  if (!exact_timing_) vary_timing(step, *placement);
  --faults_left_;
  long_faults_left_ -= is_long(placer_.alphabet().faults[placement->fault]) ? 1 : 0;
  last_order_ = point.order;
  kinds_.push_back(placer_.alphabet().faults[placement->fault].kind);
  return step;
}

// Every kind of fault is equally likely, however many lengths and targets it has.
std::optional<Placement> RandomFaults::choose(const FaultPoint& point) {
  const std::vector<Fault>& faults = placer_.alphabet().faults;
  std::vector<Placement> placements;
  placer_.place(point, placements);
  // A stop may be given a wait, by which time other consumers may be gone. So one member is never
  // stopped, whoever else is running now.
  const std::optional<ConsumerId> survivor = placer_.surviving_member();
  std::erase_if(placements, [&](const Placement& placement) {
    const Fault& fault = faults[placement.fault];
    return !enabled_[fault.kind] || (is_long(fault) && long_faults_left_ == 0) ||
           (fault.action() == Action::stop && (!survivor || placement.target == survivor));
  });
  if (placements.empty()) return std::nullopt;

  const auto kind_of = [&faults](const Placement& each) { return faults[each.fault].kind; };
  std::vector<std::size_t> kinds;
  for (const Placement& each : placements) {
    if (kinds.empty() || kinds.back() != kind_of(each)) kinds.push_back(kind_of(each));
  }
  const auto chosen =
      std::ranges::equal_range(placements, kinds[draws_.below(kinds.size())], {}, kind_of);
  return chosen[static_cast<std::ptrdiff_t>(draws_.below(chosen.size()))];
}

void RandomFaults::vary_timing(Step& step, const Placement& placement) {
  const auto up_to = [this](Duration most) {
    return std::min<Duration>(most,
                              1ms * (1 + draws_.below(std::max<std::uint64_t>(1, most / 1ms))));
  };
  if (step.duration > 0s && draws_.one_in(2)) step.duration = up_to(step.duration);
  if (kills(step.action) && draws_.one_in(2)) {
    step.restart_after = up_to(2 * placer_.world().kafka.consumer.session_timeout);
  }
  if (!is_about_the_call(step.action) && step.wait == 0s && draws_.one_in(3)) {
    step.wait = up_to(10ms * (std::int64_t{1} << draws_.below(13)));
    step.consumer = placement.target;
  }
}

}  // namespace idemsim::harness

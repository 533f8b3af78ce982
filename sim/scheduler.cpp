#include "sim/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "sim/process.hpp"
#include "sim/require.hpp"

namespace idemsim::sim {

Timer::Timer(Process& owner, std::function<void()> action)
    : owner_(&owner), action_(std::move(action)), rank_(owner.scheduler().next_order_++) {}

void Timer::arm(Time at, Lane lane) { arm(*owner_, at, lane); }

void Timer::arm(Process& owner, Time at, Lane lane) {
  cancel();
  owner_ = &owner;
  Scheduler& scheduler = owner.scheduler();
  scheduler.insert(*this, at, lane, scheduler.next_order_++);
}

void Timer::arm_on_grid(Time at) {
  constexpr std::uint64_t after_all_others = std::uint64_t{1} << 63U;
  cancel();
  owner_->scheduler().insert(*this, at, Lane::background, after_all_others | rank_);
}

void Timer::cancel() {
  if (place_ == Place::queued) owner_->scheduler().remove(*this);
  if (place_ == Place::held) std::erase(owner_->held_, this);
  place_ = Place::nowhere;
}

void Scheduler::withdraw_timers_of(const Process& owner) {
  const auto owned = [&owner](const Entry& entry) { return entry.timer->owner_ == &owner; };
  for (Heap& entries : heaps_) {
    for (auto found = std::ranges::find_if(entries, owned); found != entries.end();
         found = std::ranges::find_if(entries, owned)) {
      remove(*found->timer);
    }
  }
}

Time Scheduler::next_in(Lane lane) const {
  const Heap& entries = heaps_[static_cast<std::size_t>(lane)];
  return entries.empty() ? never : entries.front().at;
}

Time Scheduler::next_event() const {
  return std::min(next_in(Lane::foreground), next_in(Lane::background));
}

void Scheduler::step() {
  const Heap& foreground = heap(Lane::foreground);
  const Heap& background = heap(Lane::background);
  require(!foreground.empty() || !background.empty(), "there is an event to run");
  const bool foreground_first =
      background.empty() || (!foreground.empty() && foreground.front().before(background.front()));
  Timer& timer = *(foreground_first ? foreground : background).front().timer;

  remove(timer);
  now_ = timer.due_;
  if (timer.owner_->paused()) {
    timer.place_ = Timer::Place::held;
    timer.owner_->held_.push_back(&timer);
  } else {
    fire(timer);
    run_deferred();
  }
}

void Scheduler::fire(Timer& timer) {
  const bool alive = timer.owner_->alive();
  if (alive) {
    ++events_[static_cast<std::size_t>(timer.lane_)];
    if (timer.lane_ == Lane::foreground) last_foreground_ = now_;
  }
  if (timer.pooled_) {
    const auto action = std::move(timer.action_);
    spare_.push_back(&timer);
    if (alive) action();
  } else if (alive) {
    timer.action_();  // May destroy the timer.
  }
}

void Scheduler::run_deferred() {
  // NOLINTNEXTLINE(modernize-loop-convert): an action may defer more.
  for (std::size_t next = 0; next < deferred_.size(); ++next) {
    if (const auto action = std::exchange(deferred_[next], nullptr)) action();
  }
  deferred_.clear();
}

void Scheduler::discard_deferred() {
  // Destroying one action may defer another.
  while (!deferred_.empty()) std::exchange(deferred_, {}).clear();
}

void Scheduler::run_once(Process& owner, Time at, std::function<void()> action) {
  if (spare_.empty()) {
    spare_.push_back(pool_.emplace_back(std::make_unique<Timer>(owner, nullptr)).get());
  }
  Timer& timer = *spare_.back();
  spare_.pop_back();
  timer.pooled_ = true;
  timer.action_ = std::move(action);
  timer.arm(owner, at, Lane::foreground);
}

void Scheduler::insert(Timer& timer, Time at, Lane lane, std::uint64_t order) {
  require(at >= now_, "no event is scheduled in the past");
  timer.due_ = at;
  timer.lane_ = lane;
  timer.place_ = Timer::Place::queued;
  Heap& entries = heap(lane);
  entries.emplace_back();
  settle(entries, entries.size() - 1, {at, order, &timer});
}

void Scheduler::remove(Timer& timer) {
  Heap& entries = heap(timer.lane_);
  const Entry last = entries.back();
  entries.pop_back();
  if (last.timer != &timer) settle(entries, timer.slot_, last);
  timer.place_ = Timer::Place::nowhere;
}

// Moves the hole at `slot` up or down to where `entry` belongs, and fills it.
void Scheduler::settle(Heap& heap, std::size_t slot, Entry entry) {
  const auto fill = [&heap](std::size_t hole, const Entry& with) {
    heap[hole] = with;
    with.timer->slot_ = static_cast<std::uint32_t>(hole);
  };
  while (slot > 0 && entry.before(heap[(slot - 1) / 2])) {
    fill(slot, heap[(slot - 1) / 2]);
    slot = (slot - 1) / 2;
  }
  for (std::size_t child = 2 * slot + 1; child < heap.size(); child = 2 * slot + 1) {
    if (child + 1 < heap.size() && heap[child + 1].before(heap[child])) ++child;
    if (!heap[child].before(entry)) break;
    fill(slot, heap[child]);
    slot = child;
  }
  fill(slot, entry);
}

}  // namespace idemsim::sim

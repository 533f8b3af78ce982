#include "sim/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "base/require.hpp"
#include "sim/process.hpp"

namespace idemsim::sim {

std::uint64_t Timer::next_rank(Process& owner) { return owner.scheduler().next_order_++; }

void Timer::arm(Time at, Lane lane) { arm(*owner_, at, lane); }

void Timer::arm(Process& owner, Time at, Lane lane) {
  cancel();
  owner_ = &owner;
  Scheduler& scheduler = owner.scheduler();
  scheduler.insert(*this, at, lane, scheduler.next_order_++);
}

void Timer::arm_periodic(Time at) {
  constexpr std::uint64_t after_all_others = std::uint64_t{1} << 63U;
  cancel();
  Scheduler& scheduler = owner_->scheduler();
  scheduler.insert(*this, at, Lane::background, after_all_others | rank_);
  if (scheduler.activity_.recording()) scheduler.activity_.note_background_action(rank_);
}

void Timer::withdraw() {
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
    last_held_ = now_;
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

void Scheduler::list_due_times(std::vector<Time>& times) const {
  times.clear();
  for (const Heap& entries : heaps_) {
    for (const Entry& entry : entries) times.push_back(entry.at);
  }
  std::ranges::sort(times);
}

Time Scheduler::first_still_due(std::span<const Time> times) const {
  Time first = never;
  for (const Heap& entries : heaps_) {
    for (const Entry& entry : entries) {
      if (std::ranges::binary_search(times, entry.at)) first = std::min(first, entry.at);
    }
  }
  return first;
}

void Scheduler::jump(Duration length, Time horizon) {
  require(now_ + length < horizon, "a jump passes no timer that stays where it is");
  now_ += length;
  last_foreground_ += length;
  skipped_ += length;
  for (Heap& entries : heaps_) {
    for (std::size_t slot = 0; slot < entries.size(); ++slot) {
      Entry entry = entries[slot];
      if (entry.at < horizon) entry.timer->due_ = entry.at += length;
      // The entries before this slot already form a heap.
      sift_up(entries.data(), slot, entry);
    }
  }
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
  sift_up(entries.data(), entries.size() - 1, {at, order, &timer});
}

// Moves the gap that the timer leaves down to a leaf, and then sifts the last entry up from there.
// This needs half as many comparisons as sifting the last entry down, and the choice of a child
// needs no branch.
void Scheduler::remove(Timer& timer) {
  Heap& entries = heaps_[static_cast<std::size_t>(timer.lane_)];
  Entry* const heap = entries.data();
  const std::size_t last = entries.size() - 1;
  timer.place_ = Timer::Place::nowhere;
  if (std::size_t hole = timer.slot_; hole != last) {
    for (std::size_t child = 2 * hole + 1; child < last; child = 2 * hole + 1) {
      child += static_cast<std::size_t>(child + 1 < last && heap[child + 1].before(heap[child]));
      heap[hole] = heap[child];
      heap[hole].timer->slot_ = static_cast<std::uint32_t>(hole);
      hole = child;
    }
    sift_up(heap, hole, heap[last]);
  }
  entries.pop_back();
}

inline void Scheduler::sift_up(Entry* heap, std::size_t slot, const Entry& entry) {
  for (; slot > 0 && entry.before(heap[(slot - 1) / 2]); slot = (slot - 1) / 2) {
    heap[slot] = heap[(slot - 1) / 2];
    heap[slot].timer->slot_ = static_cast<std::uint32_t>(slot);
  }
  // The fields are copied one by one for speed. `insert` has only just built the entry, and copying
  // it as a whole can make the compiler store it in memory and load it again.
  heap[slot].at = entry.at;
  heap[slot].order = entry.order;
  heap[slot].timer = entry.timer;
  entry.timer->slot_ = static_cast<std::uint32_t>(slot);
}

void Scheduler::add_to(StateDigest& digest) const {
  // Times are added as waits from now. The others only count, or reuse memory.
  digest.leave_out(now_, last_foreground_, last_held_, skipped_, activity_, next_order_, events_,
                   deferred_, pool_, spare_);

  for (const Entry& entry : heaps_[static_cast<std::size_t>(Lane::foreground)]) {
    const Process& owner = *entry.timer->owner_;
    // It only orders the events of one microsecond.
    digest.leave_out(entry.order);
    if (owner.alive())
      digest.add_in_any_order(key_of(owner.host().id(), digest.wait_until(entry.at)));
  }
}

}  // namespace idemsim::sim

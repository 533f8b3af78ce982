#include "base/ordered_pool.hpp"

#include <utility>

namespace idemsim {

OrderedPool::~OrderedPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  task_added_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool OrderedPool::wants_a_task() {
  // One task may take a thousand times as long as those behind it, and must not leave threads idle.
  constexpr std::size_t most_tasks_for_a_thread = 2048;
  const std::scoped_lock lock(mutex_);
  if (slots_.empty()) return true;
  return jobs_ > 1 && !slots_.front().is_finished &&
         slots_.size() < jobs_ * most_tasks_for_a_thread;
}

void OrderedPool::add(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    slots_.push_back({std::move(task)});
  }
  if (jobs_ > 1 && threads_.size() < jobs_)
    threads_.emplace_back(&OrderedPool::work, this, static_cast<unsigned>(threads_.size()));
  task_added_.notify_one();
}

void OrderedPool::wait_for_the_oldest() {
  std::unique_lock lock(mutex_);
  if (!threads_.empty()) {
    oldest_finished_.wait(lock, [this] { return slots_.front().is_finished; });
    --started_;
  }
  const Slot oldest = std::move(slots_.front());
  slots_.pop_front();
  lock.unlock();
  if (!oldest.is_finished) oldest.task(0);
  if (oldest.failure) std::rethrow_exception(oldest.failure);
}

void OrderedPool::work(unsigned thread) {
  std::unique_lock lock(mutex_);
  for (;;) {
    task_added_.wait(lock, [this] { return is_closing_ || started_ < slots_.size(); });
    if (is_closing_) return;
    // A deque's elements stay where they are while others are added and removed at its ends.
    Slot& slot = slots_[started_++];
    lock.unlock();
    try {
      slot.task(thread);
    } catch (...) {
      slot.failure = std::current_exception();
    }
    lock.lock();
    slot.is_finished = true;
    if (&slot == &slots_.front()) oldest_finished_.notify_one();
  }
}

}  // namespace idemsim

// Runs independent tasks on several threads, and lets their owner wait for them in the order in
// which it added them.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace idemsim {

class OrderedPool {
 public:
  /// It gets the number of its thread, counted from 0.
  using Task = std::function<void(unsigned)>;

  /// With one job there is no thread, and a task runs when it is waited for.
  explicit OrderedPool(unsigned jobs) : jobs_(jobs) {}
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;
  /// Waits for the tasks that are running, and drops those that have not started.
  ~OrderedPool();

  /// False if the oldest task has finished, or if the threads have enough to do.
  bool wants_a_task();
  void add(Task task);
  /// Rethrows the task's exception, if it had one.
  void wait_for_the_oldest();

 private:
  struct Slot {
    Task task;
    bool is_finished = false;
    std::exception_ptr failure;
  };

  void work(unsigned thread);

  const unsigned jobs_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable oldest_finished_;
  std::deque<Slot> slots_;
  /// How many of `slots_`, from the first, a thread has taken.
  std::size_t started_ = 0;
  bool is_closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace idemsim

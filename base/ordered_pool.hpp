// Runs independent tasks on several threads, and hands their results over in task order. Whatever
// is computed from the results is therefore the same for any number of threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace idemsim {

/// Calls `work(state, task)` for each task from 0 up to `count`, on at most `jobs` threads. Each
/// thread has a `state` of its own, which `make_state()` returns by value.
///
/// `take(result)` gets one result at a time, in task order, and returns false to stop. If a task
/// throws, the exception is rethrown here when that task's turn comes.
template <class MakeState, class Work, class Take>
void run_in_order(std::uint64_t count, unsigned jobs, MakeState make_state, Work work, Take take) {
  using State = std::invoke_result_t<MakeState>;
  using Result = std::invoke_result_t<Work, State&, std::uint64_t>;
  struct Finished {
    std::optional<Result> result;
    std::exception_ptr failure;
  };
  std::mutex mutex;
  std::map<std::uint64_t, Finished> waiting;
  std::uint64_t started = 0;
  std::uint64_t taken = 0;
  bool stopped = false;
  std::exception_ptr failure;

  const auto take_results_that_are_due = [&] {
    for (; !stopped && !waiting.empty() && waiting.begin()->first == taken; ++taken) {
      Finished due = std::move(waiting.extract(waiting.begin()).mapped());
      if (due.failure) std::rethrow_exception(due.failure);
      stopped = !take(std::move(*due.result));
    }
  };
  const auto worker = [&] {
    State state = make_state();
    std::unique_lock lock(mutex);
    while (!stopped && started < count) {
      const std::uint64_t task = started++;
      lock.unlock();
      Finished finished;
      try {
        finished.result.emplace(work(state, task));
      } catch (...) {
        finished.failure = std::current_exception();
      }
      lock.lock();
      try {
        waiting.emplace(task, std::move(finished));
        take_results_that_are_due();
      } catch (...) {
        failure = std::current_exception();
        stopped = true;
      }
    }
  };

  // The destructor of each future waits for its thread. libc++ has no std::jthread.
  std::vector<std::future<void>> helpers;
  for (std::uint64_t job = 1; job < std::min<std::uint64_t>(jobs, count); ++job) {
    helpers.push_back(std::async(std::launch::async, worker));
  }
  worker();
  for (std::future<void>& helper : helpers) helper.get();
  if (failure) std::rethrow_exception(failure);
}

/// The same, with a default-constructed `State` for each thread.
template <class State, class Work, class Take>
void run_in_order(std::uint64_t count, unsigned jobs, Work work, Take take) {
  run_in_order(count, jobs, [] { return State(); }, std::move(work), std::move(take));
}

}  // namespace idemsim

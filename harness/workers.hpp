// Spreads independent pieces of work over threads. The results are taken in order, so nothing that
// comes of them depends on how many threads there were.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <type_traits>
#include <vector>

#include "harness/runner.hpp"

namespace idemsim::harness {

/// Calls `work(runner, piece)` for each piece from 0 up to `count`, and `take(result)` on one
/// result at a time, until that returns false. An exception is thrown in its piece's turn.
template <class Work, class Take>
void in_order(std::uint64_t count, unsigned jobs, Work work, Take take) {
  using Result = std::invoke_result_t<Work, Runner&, std::uint64_t>;
  struct Finished {
    std::optional<Result> result;
    std::exception_ptr failure;
  };

  std::mutex mutex;
  std::map<std::uint64_t, Finished> waiting;
  std::uint64_t begun = 0;
  std::uint64_t taken = 0;
  bool over = false;
  std::exception_ptr failure;

  const auto take_what_is_due = [&] {
    for (; !over && !waiting.empty() && waiting.begin()->first == taken; ++taken) {
      Finished due = std::move(waiting.extract(waiting.begin()).mapped());
      if (due.failure) std::rethrow_exception(due.failure);
      over = !take(std::move(*due.result));
    }
  };
  const auto worker = [&] {
    std::optional<Runner> runner;
    std::unique_lock lock(mutex);
    while (!over && begun < count) {
      const std::uint64_t piece = begun++;
      lock.unlock();
      Finished finished;
      try {
        finished.result.emplace(work(runner ? *runner : runner.emplace(), piece));
      } catch (...) {
        finished.failure = std::current_exception();
      }
      lock.lock();
      try {
        waiting.emplace(piece, std::move(finished));
        take_what_is_due();
      } catch (...) {
        failure = std::current_exception();
        over = true;
      }
    }
  };

  {
    // The destructor of each future waits for its thread. libc++ has no std::jthread.
    std::vector<std::future<void>> helpers;
    for (std::uint64_t job = 1; job < std::min<std::uint64_t>(jobs, count); ++job) {
      helpers.push_back(std::async(std::launch::async, worker));
    }
    worker();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace idemsim::harness

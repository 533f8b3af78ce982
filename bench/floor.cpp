// The yardstick for every other figure: 16 bare coroutines resumed from a priority queue, each
// sleeping a pseudo-random 0 to 1023 ticks.
#include <coroutine>
#include <cstdint>
#include <exception>
#include <queue>
#include <vector>

#include <benchmark/benchmark.h>

namespace {

struct Wakeup {
  std::uint64_t at;
  std::uint64_t sequence;
  std::coroutine_handle<> sleeper;

  bool operator<(const Wakeup& other) const {
    return at != other.at ? at > other.at : sequence > other.sequence;
  }
};

struct Clock {
  std::priority_queue<Wakeup> queue;
  std::uint64_t now = 0;
  std::uint64_t sequence = 0;
};

struct Sleep : std::suspend_always {
  Clock* clock;
  std::uint64_t ticks;

  void await_suspend(std::coroutine_handle<> sleeper) const {
    clock->queue.push({clock->now + ticks, clock->sequence++, sleeper});
  }
};

struct Bare {
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name.
    Bare get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

Bare sleeper(Clock* clock, std::uint64_t state) {
  for (;;) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    co_await Sleep{{}, clock, state >> 54U};
  }
}

void floor_event(benchmark::State& state) {
  Clock clock;
  for (std::uint64_t seed = 0; seed < 16; ++seed) sleeper(&clock, seed);
  for ([[maybe_unused]] auto iteration : state) {
    const Wakeup next = clock.queue.top();
    clock.queue.pop();
    clock.now = next.at;
    next.sleeper.resume();
  }
  for (; !clock.queue.empty(); clock.queue.pop()) clock.queue.top().sleeper.destroy();
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(floor_event);

}  // namespace

// A simulated thread: one Asio coroutine that sleeps in virtual time, and that other events of its
// process wake. Everything else in a simulation is a callback.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <boost/asio/async_result.hpp>

#include "idemsim/task.hpp"
#include "sim/process.hpp"

namespace idemsim::sim {

class Thread {
 public:
  explicit Thread(Process& process) : process_(process), alarm_(process, [this] { wake(); }) {}

  /// The thread must be `unwind`ed or finished before it is destroyed.
  void start(Task<> body, std::function<void()> on_finish);

  /// Destroys the coroutine where it stands, among the scheduler's deferred work. No statement
  /// after its current suspension runs.
  void unwind();

  /// Continues the coroutine if it is suspended. Only an event of its own process may call this.
  void wake() {
    alarm_.cancel();
    if (const auto continuation = std::move(suspended_)) continuation->resume();
  }

  /// An awaitable that ends at the next `wake`, or at `until`. Callers check why in a loop.
  auto wait(Time until = never) {
    if (until != never) alarm_.arm(std::max(until, now()));
    return Suspension{this};
  }

  Task<> sleep(Duration duration);

  /// Awaits a callback: `start` is given a function, which it must have called exactly once.
  template <class Value, class Start>
  Task<Value> await(Start start) {
    std::optional<Value> result;
    start([this, &result](Value value) {
      result.emplace(std::move(value));
      wake();
    });
    // A fault at the start of the call may have frozen or killed the process.
    if (result && !process_.running()) co_await wait(now());
    while (!result) co_await wait();
    co_return std::move(*result);
  }

  Process& process() const { return process_; }
  Time now() const { return process_.now(); }

 private:
  // Moving an awaitable's handler inside boost::asio::any_completion_handler overflows the stack.
  struct Continuation {
    virtual ~Continuation() = default;
    virtual void resume() = 0;
  };

  template <class Handler>
  struct HandlerContinuation final : Continuation {
    explicit HandlerContinuation(Handler moved) : handler(std::move(moved)) {}
    void resume() override { std::move(handler)(); }
    Handler handler;
  };

  struct Hold {
    Thread* thread;

    template <class Handler>
    void operator()(Handler handler) const {
      thread->suspended_ = std::make_unique<HandlerContinuation<Handler>>(std::move(handler));
    }
  };

  // An Asio asynchronous operation, which an awaitable can await without a frame of its own.
  struct Suspension {
    Thread* thread;

    template <class Token>
    auto operator()(Token&& token) const
        -> decltype(boost::asio::async_initiate<Token, void()>(std::declval<Hold>(), token)) {
      return boost::asio::async_initiate<Token, void()>(Hold{thread}, token);
    }
  };

  Process& process_;
  Timer alarm_;
  std::unique_ptr<Continuation> suspended_;
};

}  // namespace idemsim::sim

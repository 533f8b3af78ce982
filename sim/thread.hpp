// A simulated thread. It is one Asio coroutine that sleeps in virtual time and is woken by other
// events of its process. Everything else in a simulation is a callback.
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

  /// Starts `body`. Before the Thread is destroyed, the body must finish or `unwind` must be
  /// called.
  void start(Task<> body, std::function<void()> on_finish);

  /// Abandons the coroutine at its current suspension point, so that none of its later statements
  /// run. The coroutine is destroyed as part of the scheduler's deferred work.
  void unwind();

  /// Continues the coroutine if it is suspended. Only an event of its own process may call this.
  void wake() {
    alarm_.cancel();
    if (const auto continuation = std::move(suspended_)) continuation->resume();
  }

  /// Suspends until the next `wake` or until the time `until`. As with Object.wait() in Java, the
  /// caller must check its condition in a loop.
  auto wait(Time until = never) {
    if (until != never) alarm_.arm(std::max(until, now()));
    return Suspension{this};
  }

  Task<> sleep(Duration duration);

  /// Turns a callback into an awaitable. `start` receives a function, and must arrange for that
  /// function to be called exactly once with the result.
  template <class Value, class Start>
  Task<Value> await(Start start) {
    std::optional<Value> result;
    start([this, &result](Value value) {
      result.emplace(std::move(value));
      wake();
    });
    // A fault at the start of the call may have paused or killed the process.
    if (result && !process_.running()) co_await wait(now());
    while (!result) co_await wait();
    co_return std::move(*result);
  }

  Process& process() const { return process_; }
  Time now() const { return process_.now(); }

 private:
  // Holds the suspended coroutine. boost::asio::any_completion_handler cannot be used for this,
  // because moving an awaitable's handler inside it overflows the stack.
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

  struct StoreContinuation {
    Thread* thread;

    template <class Handler>
    void operator()(Handler handler) const {
      thread->suspended_ = std::make_unique<HandlerContinuation<Handler>>(std::move(handler));
    }
  };

  // An Asio asynchronous operation. Awaiting it does not allocate another coroutine frame.
  struct Suspension {
    Thread* thread;

    template <class Token>
    auto operator()(Token&& token) const
        -> decltype(boost::asio::async_initiate<Token, void()>(std::declval<StoreContinuation>(),
                                                               token)) {
      return boost::asio::async_initiate<Token, void()>(StoreContinuation{thread}, token);
    }
  };

  Process& process_;
  Timer alarm_;
  std::unique_ptr<Continuation> suspended_;
};

}  // namespace idemsim::sim

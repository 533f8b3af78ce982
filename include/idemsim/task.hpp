// Handlers are Boost.Asio coroutines that run in virtual time.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/execution/blocking.hpp>

namespace idemsim {

namespace sim {
class Scheduler;
}

/// Runs work at the current simulated instant. Asio's own timers and sockets do not work on it.
class Executor {
 public:
  explicit Executor(sim::Scheduler& scheduler) noexcept : scheduler_(&scheduler) {}

  template <class Function>
  void execute(Function function) const {
    // Asio's functions are move-only, but std::function needs one that can be copied.
    post([shared = std::make_shared<Function>(std::move(function))] { std::move (*shared)(); });
  }

  static constexpr auto query(boost::asio::execution::blocking_t /*property*/) noexcept {
    return boost::asio::execution::blocking_t::never;
  }
  Executor require(boost::asio::execution::blocking_t::never_t /*property*/) const { return *this; }

  friend bool operator==(const Executor&, const Executor&) noexcept = default;

 private:
  void post(std::function<void()> function) const;

  sim::Scheduler* scheduler_;
};

/// The return type of a handler, and of every call that a handler can `co_await`.
template <class T = void>
using Task = boost::asio::awaitable<T, Executor>;

}  // namespace idemsim

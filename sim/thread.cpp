#include "sim/thread.hpp"

#include <exception>

#include <boost/asio/co_spawn.hpp>

namespace idemsim {

void Executor::post(std::function<void()> function) const {
  scheduler_->defer(std::move(function));
}

namespace sim {

void Thread::start(Task<> body, std::function<void()> on_finish) {
  Scheduler& scheduler = process_.scheduler();
  boost::asio::co_spawn(
      Executor(scheduler), std::move(body),
      [&scheduler, finish = std::move(on_finish)](const std::exception_ptr& error) {
        // This is deferred so that neither `finish` nor the rethrow runs inside the coroutine that
        // has just ended.
        scheduler.defer([finish, error] {
          if (error) std::rethrow_exception(error);
          finish();
        });
      });
}

void Thread::unwind() {
  alarm_.cancel();
  suspended_.reset();
}

Task<> Thread::sleep(Duration duration) {
  const Time until = now() + duration;
  while (now() < until) co_await wait(until);
}

}  // namespace sim
}  // namespace idemsim

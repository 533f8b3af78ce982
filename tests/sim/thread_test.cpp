#include "sim/thread.hpp"

#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

namespace idemsim::sim {
namespace {

using namespace std::chrono_literals;

class ThreadTest : public testing::Test {
 protected:
  Task<> sleeper() {
    const std::shared_ptr<void> guard(nullptr, [this](void* /*nothing*/) { log += "unwound "; });
    log += "began ";
    co_await thread.sleep(10s);
    log += "slept ";
  }
  Task<> thrower() {
    co_await thread.sleep(1s);
    throw std::runtime_error("a bug in a handler");
  }

  void run(Task<> body) {
    thread.start(std::move(body), [this] { log += "finished"; });
    scheduler.run_deferred();
    while (scheduler.next_event() != never) scheduler.step();
  }

  std::string log;
  Scheduler scheduler;
  Host host{HostId{0}, "A"};
  Process process{scheduler, host};
  Process clock{scheduler, host};
  Thread thread{process};
};

TEST_F(ThreadTest, SleepsInVirtualTimeThroughStrayWakeUps) {
  process.after(1s, [this] { thread.wake(); });
  run(sleeper());
  EXPECT_EQ(log, "began slept unwound finished");
  EXPECT_EQ(scheduler.now(), Time(10s));
}

TEST_F(ThreadTest, ACrashUnwindsItWithoutRunningAnotherStatement) {
  clock.after(1s, [this] {
    process.kill();
    thread.unwind();
  });
  run(sleeper());
  EXPECT_EQ(log, "began unwound ");
}

TEST_F(ThreadTest, AnExceptionIsNotSwallowed) { EXPECT_THROW(run(thrower()), std::runtime_error); }

}  // namespace
}  // namespace idemsim::sim

// The moved clock under small programs, with no server, and the lengths of its jumps.
#include "live/clock/moved_clock.hpp"

#include <thread>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "live/clock/pace.hpp"
#include "live/servers/child_process.hpp"
#include "live/servers/workspace.hpp"
#include "tests/live/real_servers.hpp"

namespace idemsim::test::moved_clock_test {
namespace {

using namespace std::chrono_literals;
using live::Busy;

class MovedClock : public WithRealServers {
 protected:
  struct Run {
    int jumps = 0;
    Busy at_the_end = Busy::no;
    std::string output;
  };

  // Jumps by an hour whenever the command is idle, until it exits or waits in real time.
  static Run run(std::vector<std::string> command) {
    const live::Workspace workspace;
    live::MovedClock clock;
    live::ChildProcess child({.command = std::move(command),
                              .log = workspace.log("out"),
                              .clock = &clock,
                              .follows_as = live::ClockFollower::Kind::service});
    Run run;
    for (int real_waits = 0; child.running() && run.jumps < 100 && real_waits < 200;) {
      run.at_the_end = clock.look();
      real_waits = run.at_the_end == Busy::waiting_in_real_time ? real_waits + 1 : 0;
      if (run.at_the_end == Busy::no && child.running()) {
        clock.jump(live::Jump::step, 1h);
        ++run.jumps;
      }
      std::this_thread::sleep_for(1ms);
    }
    run.output = contents_of(workspace.log("out")) + clock.real_wait();
    return run;
  }

  // The statement must wait for two and a half hours.
  static Run in_python(const std::string& statement) {
    return run({"python3", "-c", R"(
import asyncio, ctypes, os, select, signal, socket, struct, threading, time
libc, (ours, theirs), length = ctypes.CDLL(None), socket.socketpair(), 9000
def spec(*seconds): return b"".join(struct.pack("ll", int(each), 0) for each in seconds)
began = time.monotonic(), time.time()
try: )" + statement + R"(
except TimeoutError: pass
print(round((time.monotonic() - began[0]) / 3600), round((time.time() - began[1]) / 3600)))"});
  }
};

TEST_F(MovedClock, EachKindOfWaitEndsAtTheFirstJumpPastItsDeadline) {
  for (const char* statement :
       {"time.sleep(length)", "threading.Event().wait(length)",
        "select.select([ours], [], [], length)", "ours.settimeout(length); ours.recv(1)",
        "asyncio.run(asyncio.sleep(length))", "libc.sleep(length)",
        "libc.syscall(202, b'0000', 0, 0x30303030, spec(length), 0, 0)",
        "libc.pthread_cond_timedwait(bytes(64), bytes(80), spec(time.time() + length))",
        "kind, condition = bytes(8), bytes(64); libc.pthread_condattr_setclock(kind, 1); "
        "libc.pthread_cond_init(condition, kind); "
        "libc.pthread_cond_timedwait(condition, bytes(80), spec(time.monotonic() + length))",
        "libc.cnd_timedwait(bytes(64), bytes(80), spec(time.time() + length))",
        "signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals()); time.sleep(length)",
        "signal.pthread_sigmask(signal.SIG_BLOCK, [14]); signal.alarm(length); "
        "signal.sigwait([14])",
        "timer = libc.timerfd_create(1, 0); libc.timerfd_settime(timer, 0, spec(0, length), None); "
        "os.read(timer, 8)",
        "timer = libc.timerfd_create(0, 0); libc.timerfd_settime(timer, 1, spec(0, time.time() + "
        "length), None); os.read(timer, 8)",
        "os.system('sleep 9000; true')"})
    EXPECT_EQ(in_python(statement).output, "3 3\n") << statement;
}

TEST_F(MovedClock, NodeAndTheJvmFollowIt) {
  EXPECT_EQ(run({"node", "-e", R"(const began = Date.now();
      setTimeout(() => console.log(Math.round((Date.now() - began) / 36e5) + ""), 9e6))"})
                .output,
            "3\n");
  const std::string program = write("Wait.java", R"(class Wait {
      public static void main(String[] none) throws Exception {
        long began = System.nanoTime();
        Thread.sleep(9_000_000);
        java.nio.channels.Selector.open().select(9_000_000);
        new java.util.concurrent.Semaphore(0).tryAcquire(150, java.util.concurrent.TimeUnit.MINUTES);
        System.out.println(Math.round((System.nanoTime() - began) / 36e11));
      }})");
  EXPECT_EQ(run({"java", "-XX:TieredStopAtLevel=1", program}).output, "9\n");
}

TEST_F(MovedClock, ItStandsStillForAWaitThatItCannotShorten) {
  for (const auto& [statement, cause] : std::vector<std::pair<std::string, std::string>>{
           {"ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, spec(length)); ours.recv(1)",
            "SO_RCVTIMEO"},
           {"signal.sigtimedwait([signal.SIGUSR1], length)", "sigtimedwait"},
           {"signal.setitimer(signal.ITIMER_REAL, length, length); signal.pause()",
            "a periodic timer"},
           {"os.system('env -u LD_PRELOAD sleep 9000')", "clock_nanosleep"}}) {
    const Run held = in_python(statement);
    EXPECT_EQ(held.jumps, 0) << statement;
    EXPECT_EQ(held.at_the_end, Busy::waiting_in_real_time) << statement;
    EXPECT_TRUE(has(held.output, cause));
  }
}

TEST_F(MovedClock, ItStandsStillWhileAnyThreadRuns) {
  EXPECT_EQ(in_python("thread = threading.Thread(target=sum, args=[range(10**7)]); thread.start(); "
                      "thread.join(length)")
                .output,
            "0 0\n");
}

// After very many new threads, idemsim reads all of /proc and not only their ids.
TEST_F(MovedClock, ItStandsStillWhileANewGrandchildRuns) {
  for (const std::string threads : {"0", "1500"}) {
    const Run busy = in_python("[threading.Thread().start() for _ in range(" + threads + R"()]; )" +
                               R"(os.system("python3 -c 'sum(range(10**7))'; true"))");
    EXPECT_EQ(busy.output, "0 0\n") << threads;
  }
}

TEST_F(MovedClock, OnlyInABrokerAreItsPollingThreadsLeftAsleep) {
  const auto named = [](const std::string& name) {
    return "libc.prctl(15, b'" + name + "'); time.sleep(length)";
  };
  for (const char* name : {"data-plane-kafk", "share-prices"})
    EXPECT_EQ(in_python(named(name)).output, "3 3\n") << name;
  EXPECT_EQ(in_python(named("VM Periodic Tas")).jumps, 100);
  EXPECT_EQ(live::role_of_a_thread("data-plane-kafk", /*is_in_a_broker=*/true),
            live::ThreadRole::woken_by_its_work);
  EXPECT_EQ(live::role_of_a_thread("ExpirationReape", /*is_in_a_broker=*/true),
            live::ThreadRole::ordinary);
}

struct Passage {
  std::int64_t steps = 0;
  std::int64_t leaps = 0;
  std::int64_t attempts = 0;
  Duration end{};
};

// The jumps through an outage, in which a service tries again after each `back_off`.
Passage pass(const live::Pace& pace, Duration length, Duration back_off) {
  Passage passage;
  Duration last_leap = -1h;
  for (Duration &now = passage.end, due = back_off; now < length;) {
    const live::Situation situation{
        now, now, now - last_leap, length - now, 15s, /*is_at_rest=*/false, /*is_in_a_fault=*/true};
    const Duration leap = next_leap(pace, situation);
    RC_ASSERT(next_step(pace, situation) <= 15s);
    now += leap > 0s ? leap : next_step(pace, situation);
    ++(leap > 0s ? passage.leaps : passage.steps);
    if (leap > 0s) last_leap = now;
    if (now < due) continue;
    ++passage.attempts;
    due = now + back_off;
  }
  return passage;
}

Duration some_length() {
  return *rc::gen::resize(100, rc::gen::inRange(1, 600'000)) * 1s /
         *rc::gen::element(1, 100, 1'000);
}

RC_GTEST_PROP(Pace, ReachesTheNextEventExactlyWithAtMostOneLeap, ()) {
  const Duration length = some_length();
  live::Pace pace = *rc::gen::element(true, false) ? live::Pace::quick() : live::Pace::fine();
  pace.steps_for_retries = 0;
  const Passage passage = pass(pace, length, 1s);
  RC_ASSERT(passage.end == length && passage.leaps <= 1 && passage.steps < 3'500);
}

RC_GTEST_PROP(Pace, GivesARetryLoopTheAttemptsThatSafeClaimsAndNoMoreThanInRealTime, ()) {
  const Duration length = some_length();
  const Duration back_off = *rc::gen::element<Duration>(200ms, 1s, 10s, 1min, 5min, 1h, 24h);
  const live::Pace pace = live::Pace::fine();
  const Passage passage = pass(pace, length, back_off);
  RC_ASSERT(passage.end == length && passage.steps < 9'000);
  RC_ASSERT(passage.attempts <= length / back_off);

  const Duration step = live::step_for_retries(pace.steps_for_retries, length, 15s);
  const Duration rounded_up = (back_off + step - 1us) / step * step;
  const Duration covered =
      back_off >= 1h ? length : std::min(length, pace.steps_for_retries * step);
  RC_ASSERT(passage.attempts + 1 >= covered / rounded_up * 95 / 100);
}

}  // namespace
}  // namespace idemsim::test::moved_clock_test

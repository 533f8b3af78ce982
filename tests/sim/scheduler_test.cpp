#include "sim/scheduler.hpp"

#include <algorithm>
#include <deque>
#include <string>

#include <gtest/gtest.h>

#include "sim/process.hpp"
#include "sim/random.hpp"

namespace idemsim::sim {
namespace {

using namespace std::chrono_literals;

class SchedulerTest : public testing::Test {
 protected:
  void drain() {
    while (scheduler.next_event() != never) scheduler.step();
  }
  auto note(char letter) {
    return [this, letter] { log += letter; };
  }

  Scheduler scheduler;
  Host host{HostId{0}, "A"};
  Process process{scheduler, host};
  Process clock{scheduler, host};
  std::string log;
};

TEST_F(SchedulerTest, RunsEventsByTimeAndThenByCreation) {
  process.after(2s, note('c'));
  process.after(1s, note('a'));
  process.after(1s, note('b'));
  drain();
  EXPECT_EQ(log, "abc");
  EXPECT_EQ(scheduler.now(), Time(2s));
}

TEST_F(SchedulerTest, KeepsOrderThroughManyMovesAndCancellations) {
  const Random random(1);
  std::deque<Timer> timers;
  std::vector<Time> fired;
  std::vector<Time> expected;
  for (int each = 0; each < 500; ++each) {
    timers.emplace_back(process, [&] { fired.push_back(scheduler.now()); })
        .arm(Time(random.between(0s, 1s, key_of(each))));
  }
  for (std::size_t each = 0; each < timers.size(); ++each) {
    if (each % 3 == 0) timers[each].cancel();
    if (each % 5 == 0)
      timers[each].arm(Time(random.between(0s, 1s, key_of(each, 1))), Lane::background);
    if (timers[each].armed()) expected.push_back(timers[each].due());
  }
  drain();
  std::ranges::sort(expected);
  EXPECT_EQ(fired, expected);
}

TEST_F(SchedulerTest, GridTimersRunLastInTheirInstantInTheOrderTheyWereMade) {
  Timer first(process, note('b'));
  Timer second(process, note('c'));
  second.arm_periodic(Time(1s));
  first.arm_periodic(Time(1s));
  process.after(1s, note('a'));
  drain();
  EXPECT_EQ(log, "abc");
  EXPECT_EQ(scheduler.events(Lane::foreground), 1U);
  EXPECT_EQ(scheduler.events(Lane::background), 2U);
}

TEST_F(SchedulerTest, AJumpTakesAlongOnlyTheTimersBeforeItsHorizon) {
  process.after(1s, note('a'));
  process.after(20s, note('c'));
  process.after(100s, note('b'));
  scheduler.jump(90s, Time(100s));
  EXPECT_EQ(scheduler.now(), Time(90s));
  EXPECT_EQ(scheduler.next_event(), Time(91s));
  drain();
  EXPECT_EQ(log, "abc");
  EXPECT_EQ(scheduler.now(), Time(110s));
  EXPECT_EQ(scheduler.skipped(), 90s);
}

TEST_F(SchedulerTest, DeferredWorkRunsBeforeTheNextEvent) {
  process.after(1s, [this] {
    scheduler.defer(note('b'));
    log += 'a';
  });
  process.after(1s, note('c'));
  drain();
  EXPECT_EQ(log, "abc");
}

TEST_F(SchedulerTest, APausedProcessRunsItsEventsOnWakingInTheOrderTheyFellDue) {
  Timer timeout(process, note('x'));
  process.pause();
  timeout.arm(Time(3s));
  process.after(2s, [&] {
    log += 'c';
    timeout.cancel();
  });
  process.after(1s, note('b'));
  clock.after(5s, [this] {
    log += 'a';
    process.resume();
  });
  drain();
  EXPECT_EQ(log, "abc");
  EXPECT_EQ(scheduler.now(), Time(5s));
}

TEST_F(SchedulerTest, PausesNest) {
  process.pause();
  process.pause();
  process.resume();
  EXPECT_TRUE(process.paused());
}

TEST_F(SchedulerTest, ADeadProcessRunsNothing) {
  process.after(2s, note('x'));
  clock.after(1s, [this] { process.kill(); });
  drain();
  EXPECT_EQ(log, "");
}

TEST_F(SchedulerTest, AnEventInThePastIsOurBug) {
  process.after(1s, note('a'));
  drain();
  EXPECT_THROW(process.at(Time(0s), note('b')), std::logic_error);
}

}  // namespace
}  // namespace idemsim::sim

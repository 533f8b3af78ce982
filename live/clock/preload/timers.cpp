// Replaces the functions that start a timer in the kernel. PostgreSQL's timeouts use setitimer, and
// those of Netty and Asio a timerfd. A timer that cannot be shortened is reported to idemsim.
#include <algorithm>

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "live/clock/preload/moved_time.hpp"

namespace idemsim::live::preload {
namespace {

constexpr int interval_timer = -1;

struct Timer {
  /// 0 if this entry is free.
  std::atomic<Nanoseconds> deadline;
  /// A timerfd, or `interval_timer`.
  std::atomic<int> file;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal handler needs it.
std::array<Timer, 256> timers;

void report_a_real_timer() {
  if (SharedClock* shared = shared_clock()) shared->has_a_real_timer = true;
}

Nanoseconds earliest_deadline() {
  Nanoseconds earliest = 0;
  for (const Timer& timer : timers) {
    const Nanoseconds deadline = timer.deadline;
    if (deadline != 0 && (earliest == 0 || deadline < earliest)) earliest = deadline;
  }
  return earliest;
}

// Another thread may change a timer meanwhile.
void publish_the_earliest() {
  SharedClock* shared = shared_clock();
  if (shared == nullptr) return;
  std::atomic<Nanoseconds>& alarm = shared->tasks[getpid()].alarm;
  do {
    alarm = earliest_deadline();
  } while (alarm != earliest_deadline());
}

// A deadline of 0 stops the timer.
void note_timer(int file, Nanoseconds deadline, bool repeats) {
  for (Timer& timer : timers) {
    if (timer.file == file) timer.deadline = 0;
  }
  const auto take = [&](Timer& timer) {
    Nanoseconds free = 0;
    if (!timer.deadline.compare_exchange_strong(free, deadline)) return false;
    timer.file = file;
    return true;
  };
  if (deadline != 0 && (repeats || std::ranges::none_of(timers, take))) report_a_real_timer();
  publish_the_earliest();
}

// The timer may have run out in real time, or may be the parent's after a fork.
void fire_if_running(int file) {
  if (file == interval_timer) {
    itimerval left{};
    const itimerval at_once{.it_value = {0, 1}};
    if (getitimer(ITIMER_REAL, &left) == 0 && timerisset(&left.it_value))
      system_call(SYS_setitimer, ITIMER_REAL, reinterpret_cast<long>(&at_once));
    return;
  }
  itimerspec left{};
  const itimerspec at_once{.it_value = {0, 1}};
  if (timerfd_gettime(file, &left) == 0 && nanoseconds_in(left.it_value) > 0)
    system_call(SYS_timerfd_settime, file, 0, reinterpret_cast<long>(&at_once));
}

}  // namespace

void shorten_the_timers() {
  const Nanoseconds now = moved_now();
  for (Timer& timer : timers) {
    const int file = timer.file;
    Nanoseconds deadline = timer.deadline;
    if (deadline != 0 && deadline <= now && timer.deadline.compare_exchange_strong(deadline, 0))
      fire_if_running(file);
  }
  publish_the_earliest();
}

}  // namespace idemsim::live::preload

using namespace idemsim::live::preload;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

int setitimer(int kind, const itimerval* value, itimerval* earlier) noexcept {
  if (kind == ITIMER_REAL && value != nullptr) {
    const Nanoseconds length =
        nanoseconds_in({value->it_value.tv_sec, value->it_value.tv_usec * 1'000});
    note_timer(interval_timer, length == 0 ? 0 : moved_now() + length,
               timerisset(&value->it_interval));
  }
  return static_cast<int>(system_call(SYS_setitimer, kind, reinterpret_cast<long>(value),
                                      reinterpret_cast<long>(earlier)));
}

unsigned alarm(unsigned seconds) noexcept {
  const itimerval value{.it_value = {seconds, 0}};
  itimerval earlier{};
  setitimer(ITIMER_REAL, &value, &earlier);
  return static_cast<unsigned>(earlier.it_value.tv_sec + (earlier.it_value.tv_usec > 0 ? 1 : 0));
}

// A timerfd does not tell its clock. Only the time of day has counted more than 31 years.
int timerfd_settime(int file, int flags, const itimerspec* value, itimerspec* earlier) noexcept {
  const Nanoseconds time = nanoseconds_in(value->it_value);
  Nanoseconds deadline = moved_now() + time;
  if ((flags & TFD_TIMER_ABSTIME) != 0) {
    const clockid_t clock = time > second * second ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    deadline = std::max<Nanoseconds>(deadline_at(clock, value->it_value), 1);
  }
  itimerspec relative = *value;
  if (time != 0) relative.it_value = timespec_of(std::max<Nanoseconds>(deadline - moved_now(), 1));
  note_timer(file, time == 0 ? 0 : deadline, nanoseconds_in(value->it_interval) > 0);
  return ORIGINAL(timerfd_settime)(file, 0, &relative, earlier);
}

int timer_settime(timer_t timer, int flags, const itimerspec* value, itimerspec* earlier) noexcept {
  if (nanoseconds_in(value->it_value) > 0) report_a_real_timer();
  return ORIGINAL(timer_settime)(timer, flags, value, earlier);
}

int setsockopt(int socket, int level, int option, const void* value, socklen_t size) noexcept {
  const int result = ORIGINAL(setsockopt)(socket, level, option, value, size);
  const bool is_a_timeout = level == SOL_SOCKET && (option == SO_RCVTIMEO || option == SO_SNDTIMEO);
  if (result == 0 && is_a_timeout && shared_clock() != nullptr &&
      timerisset(static_cast<const timeval*>(value)))
    shared_clock()->has_socket_timeouts = true;
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Replaces the functions that wait for a limited time. Each publishes its deadline, and waits for
// the matching real time. When the clock has jumped past that deadline, idemsim sends the thread a
// signal, whose handler brings the real time forward. The interrupted call then begins again.
#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdarg>

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "live/clock/preload/moved_time.hpp"

namespace idemsim::live::preload {
namespace {

struct Wait {
  Nanoseconds deadline;
  /// glibc passes the address of this to the kernel each time that it resumes the wait.
  timespec real_time;
  bool was_woken;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal handler needs it.
[[gnu::tls_model("initial-exec")]] thread_local Wait current_wait;

// librdkafka and PostgreSQL block every signal.
void let_the_signal_through() {
  const std::uint64_t signals = std::uint64_t{1} << (wake_signal - 1);
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, reinterpret_cast<long>(&signals), 0, sizeof signals);
}

const sigset_t* without_the_signal(const sigset_t* blocked, sigset_t& copy) {
  if (blocked == nullptr) return nullptr;
  copy = *blocked;
  sigdelset(&copy, wake_signal);
  return &copy;
}

bool has_failed_by_a_signal(long result) { return result == -1 && errno == EINTR; }
bool resumes_by_itself(long /*result*/) { return false; }

// `call` waits until the real monotonic time that it is given. A deadline of 0 stands for none. A
// handler of another signal may wait too, so the wait that it has interrupted is put back.
template <class Call, class WasInterrupted>
auto wait_until(Nanoseconds deadline, Call call, WasInterrupted was_interrupted) {
  const Wait outer = current_wait;
  const auto publish = [task = gettid()](Nanoseconds time) {
    current_wait.deadline = time;
    if (SharedClock* shared = shared_clock()) shared->tasks[task].deadline = time;
    current_wait.real_time = real_time_of(time);
  };
  if (deadline != 0) let_the_signal_through();
  publish(deadline);
  for (;;) {
    current_wait.was_woken = false;
    const auto result = call(&current_wait.real_time);
    if (current_wait.was_woken && was_interrupted(result)) continue;
    publish(outer.deadline);
    return result;
  }
}

Nanoseconds deadline_of(clockid_t clock, const timespec* time) {
  return std::max<Nanoseconds>(deadline_at(clock, *time), 1);
}

// glibc has no function that returns a condition's clock. It keeps that in one bit, which even a
// distribution's update may move. A new condition with the monotonic clock has only that bit set.
clockid_t clock_of(const pthread_cond_t& condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t monotonic;
  pthread_cond_init(&monotonic, &attributes);
  const auto have_no_bit_in_common = [](char one, char other) { return (one & other) == 0; };
  return std::ranges::equal(condition.__size, monotonic.__size, have_no_bit_in_common)
             ? CLOCK_REALTIME
             : CLOCK_MONOTONIC;
}

// For the calls that take how long to wait, or null to wait for ever.
template <class Call>
int wait_for(const timespec* length, Call call) {
  if (length != nullptr && nanoseconds_in(*length) <= 0) return call(length);
  const Nanoseconds deadline = length == nullptr ? 0 : moved_now() + nanoseconds_in(*length);
  const auto with_the_time_left = [&](const timespec* /*real_time*/) {
    const timespec left = timespec_of(deadline - moved_now());
    return call(length == nullptr ? nullptr : &left);
  };
  return wait_until(deadline, with_the_time_left, has_failed_by_a_signal);
}

const timespec* length_of(int milliseconds, timespec& length) {
  length = timespec_of(Nanoseconds{milliseconds} * 1'000'000);
  return milliseconds < 0 ? nullptr : &length;
}

int milliseconds_in(const timespec* length) {
  if (length == nullptr) return -1;
  return static_cast<int>(
      std::min<Nanoseconds>((nanoseconds_in(*length) + 999'999) / 1'000'000, INT_MAX));
}

}  // namespace

void shorten_the_wait() {
  current_wait.was_woken = true;
  current_wait.real_time = real_time_of(current_wait.deadline);
}

}  // namespace idemsim::live::preload

using namespace idemsim::live::preload;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  const auto call = [&](const timespec* real) {
    return ORIGINAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, real);
  };
  return wait_until(deadline_of(clock, time), call, resumes_by_itself);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* time) {
  return pthread_cond_clockwait(condition, mutex, clock_of(*condition), time);
}

// glibc's C11 functions, which librdkafka uses, call its pthread functions past this library.
int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* time) {
  const int error =
      pthread_cond_clockwait(reinterpret_cast<pthread_cond_t*>(condition),
                             reinterpret_cast<pthread_mutex_t*>(mutex), CLOCK_REALTIME, time);
  if (error == 0) return thrd_success;
  return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* time) noexcept {
  const auto call = [&](const timespec* real) {
    return ORIGINAL(pthread_mutex_clocklock)(mutex, CLOCK_MONOTONIC, real);
  };
  return wait_until(deadline_of(clock, time), call, resumes_by_itself);
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, time);
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* time) {
  const auto call = [&](const timespec* real) {
    return ORIGINAL(sem_clockwait)(semaphore, CLOCK_MONOTONIC, real);
  };
  return wait_until(deadline_of(clock, time), call, has_failed_by_a_signal);
}

int sem_timedwait(sem_t* semaphore, const timespec* time) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, time);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (!is_moved(clock)) return ORIGINAL(clock_nanosleep)(clock, flags, time, left);
  const bool is_absolute = (flags & TIMER_ABSTIME) != 0;
  const Nanoseconds deadline =
      is_absolute ? deadline_of(clock, time) : moved_now() + nanoseconds_in(*time);
  const auto call = [](const timespec* real) {
    return ORIGINAL(clock_nanosleep)(CLOCK_MONOTONIC, TIMER_ABSTIME, real, nullptr);
  };
  const int error = wait_until(deadline, call, [](int result) { return result == EINTR; });
  if (error == EINTR && left != nullptr && !is_absolute)
    *left = timespec_of(deadline - moved_now());
  return error;
}

int nanosleep(const timespec* length, timespec* left) {
  const int error = clock_nanosleep(CLOCK_MONOTONIC, 0, length, left);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

int thrd_sleep(const timespec* length, timespec* left) { return nanosleep(length, left); }

int usleep(useconds_t microseconds) {
  const timespec length = timespec_of(Nanoseconds{microseconds} * 1'000);
  return nanosleep(&length, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec length{seconds, 0};
  return nanosleep(&length, &length) == 0 ? 0 : static_cast<unsigned>(length.tv_sec);
}

int ppoll(pollfd* files, nfds_t count, const timespec* length, const sigset_t* blocked) {
  sigset_t copy;
  blocked = without_the_signal(blocked, copy);
  return wait_for(
      length, [&](const timespec* left) { return ORIGINAL(ppoll)(files, count, left, blocked); });
}

int poll(pollfd* files, nfds_t count, int milliseconds) {
  timespec length{};
  return ppoll(files, count, length_of(milliseconds, length), nullptr);
}

// A program that was built with _FORTIFY_SOURCE calls this in place of poll.
// NOLINTNEXTLINE(readability-identifier-naming)
int __poll_chk(pollfd* files, nfds_t count, int milliseconds, std::size_t /*size*/) {
  return poll(files, count, milliseconds);
}

int pselect(int count, fd_set* readable, fd_set* writable, fd_set* failed, const timespec* length,
            const sigset_t* blocked) {
  sigset_t copy;
  blocked = without_the_signal(blocked, copy);
  return wait_for(length, [&](const timespec* left) {
    return ORIGINAL(pselect)(count, readable, writable, failed, left, blocked);
  });
}

int select(int count, fd_set* readable, fd_set* writable, fd_set* failed, timeval* limit) {
  if (limit == nullptr) return pselect(count, readable, writable, failed, nullptr, nullptr);
  const timespec length = timespec_of(nanoseconds_in({limit->tv_sec, limit->tv_usec * 1'000}));
  const Nanoseconds deadline = moved_now() + nanoseconds_in(length);
  const int result = pselect(count, readable, writable, failed, &length, nullptr);
  const timespec left = timespec_of(deadline - moved_now());
  *limit = {left.tv_sec, left.tv_nsec / 1'000};
  return result;
}

int epoll_pwait(int file, epoll_event* events, int most, int milliseconds,
                const sigset_t* blocked) {
  sigset_t copy;
  timespec length{};
  blocked = without_the_signal(blocked, copy);
  return wait_for(length_of(milliseconds, length), [&](const timespec* left) {
    return ORIGINAL(epoll_pwait)(file, events, most, milliseconds_in(left), blocked);
  });
}

int epoll_wait(int file, epoll_event* events, int most, int milliseconds) {
  return epoll_pwait(file, events, most, milliseconds, nullptr);
}

int epoll_pwait2(int file, epoll_event* events, int most, const timespec* length,
                 const sigset_t* blocked) {
  sigset_t copy;
  blocked = without_the_signal(blocked, copy);
  return wait_for(length, [&](const timespec* left) {
    return ORIGINAL(epoll_pwait2)(file, events, most, left, blocked);
  });
}

// Rust's standard library, libstdc++ and Abseil wait on a futex through this function.
long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  const std::array arguments{va_arg(list, long), va_arg(list, long), va_arg(list, long),
                             va_arg(list, long), va_arg(list, long), va_arg(list, long)};
  va_end(list);
  const auto [first, command, value, timeout, fifth, bits] = arguments;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  if (number == SYS_clock_gettime)
    return clock_gettime(static_cast<clockid_t>(first), reinterpret_cast<timespec*>(command));
  const auto* time = reinterpret_cast<const timespec*>(timeout);
  // NOLINTEND(performance-no-int-to-ptr)
  const int operation = static_cast<int>(command) & FUTEX_CMD_MASK;
  const bool is_a_wait = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET;
  if (number != SYS_futex || !is_a_wait || time == nullptr)
    return system_call(number, first, command, value, timeout, fifth, bits);

  const clockid_t clock = (command & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const Nanoseconds deadline =
      operation == FUTEX_WAIT ? moved_now() + nanoseconds_in(*time) : deadline_of(clock, time);
  const auto call = [&](const timespec* real) {
    return system_call(SYS_futex, arguments[0],
                       FUTEX_WAIT_BITSET | (arguments[1] & FUTEX_PRIVATE_FLAG), arguments[2],
                       reinterpret_cast<long>(real), 0,
                       operation == FUTEX_WAIT ? FUTEX_BITSET_MATCH_ANY : arguments[5]);
  };
  return wait_until(deadline, call, has_failed_by_a_signal);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// What the parts of the preloaded library share. The library runs inside other people's programs,
// so it uses nothing of the C++ runtime, and allocates no memory.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

#include <dlfcn.h>

#include "live/clock/shared_clock.hpp"

/// The C library's own version of a function that this library replaces.
#define ORIGINAL(function)                                                               \
  ([] {                                                                                  \
    static void* found = nullptr;                                                        \
    if (found == nullptr) found = dlsym(RTLD_NEXT, #function);                           \
    return reinterpret_cast<decltype(&::function)>(found); /* NOLINT(bugprone-macro*) */ \
  }())

#pragma GCC visibility push(hidden)
namespace idemsim::live::preload {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds second = 1'000'000'000;

/// Null until the library has been set up, and if the environment names no file.
SharedClock* shared_clock();

/// Very long times become about 146 years, so that sums of them cannot overflow.
Nanoseconds nanoseconds_in(const timespec& time);
/// A negative time becomes zero.
timespec timespec_of(Nanoseconds time);

/// False for the clocks that count CPU time.
bool is_moved(clockid_t clock);
Nanoseconds moved_now(clockid_t clock = CLOCK_MONOTONIC);
/// The moved monotonic time at which `clock` will show `time`.
Nanoseconds deadline_at(clockid_t clock, const timespec& time);
/// The kernel's monotonic time for a moved one.
timespec real_time_of(Nanoseconds deadline);

/// As `syscall`, which this library replaces.
long system_call(long number, long first, long second_argument, long third = 0, long fourth = 0,
                 long fifth = 0, long sixth = 0);

/// The handler of `wake_signal` calls these two.
void shorten_the_wait();
void shorten_the_timers();

}  // namespace idemsim::live::preload
#pragma GCC visibility pop

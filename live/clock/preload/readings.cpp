// Sets the preloaded library up, and replaces the functions that read the time.
#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "live/clock/preload/moved_time.hpp"

namespace idemsim::live::preload {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): `set_up` writes them once.
SharedClock* shared = nullptr;
int (*read_clock)(clockid_t, timespec*) = nullptr;
const volatile Nanoseconds* added_by_the_vdso = nullptr;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

bool tells_the_time_of_day(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

void on_wake_signal(int /*signal*/) {
  const int error = errno;
  shorten_the_wait();
  shorten_the_timers();
  errno = error;
}

// jemalloc reads the time before this runs, and looking a function up would call jemalloc.
[[gnu::constructor]] void set_up() {
  const char* path = std::getenv(clock_file_variable);  // NOLINT(concurrency-mt-unsafe)
  const int file = path == nullptr ? -1 : open(path, O_RDWR | O_CLOEXEC);
  if (const std::uintptr_t vdso = getauxval(AT_SYSINFO_EHDR)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    added_by_the_vdso = reinterpret_cast<const Nanoseconds*>(vdso + offset_in_the_vdso);
    read_clock = ORIGINAL(clock_gettime);
  }
  if (file < 0) return;
  void* memory = mmap(nullptr, sizeof(SharedClock), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return;
  struct sigaction action{};
  action.sa_handler = on_wake_signal;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  ORIGINAL(sigaction)(wake_signal, &action, nullptr);
  shared = static_cast<SharedClock*>(memory);
}

}  // namespace

SharedClock* shared_clock() { return shared; }

Nanoseconds nanoseconds_in(const timespec& time) {
  constexpr Nanoseconds longest = INT64_MAX / 2;
  return time.tv_sec >= longest / second ? longest : time.tv_sec * second + time.tv_nsec;
}

timespec timespec_of(Nanoseconds time) {
  return time < 0 ? timespec{} : timespec{time / second, time % second};
}

bool is_moved(clockid_t clock) {
  return tells_the_time_of_day(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME ||
         clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_MONOTONIC_RAW;
}

Nanoseconds moved_now(clockid_t clock) {
  timespec real{};
  Nanoseconds offset = 0;
  if (read_clock != nullptr) {
    read_clock(clock, &real);
    offset = -*added_by_the_vdso;
  } else {
    system_call(SYS_clock_gettime, clock, reinterpret_cast<long>(&real));
  }
  if (shared != nullptr)
    offset += shared->offset + (tells_the_time_of_day(clock) ? shared->calendar_lead.load() : 0);
  return nanoseconds_in(real) + offset;
}

Nanoseconds deadline_at(clockid_t clock, const timespec& time) {
  return nanoseconds_in(time) + (clock == CLOCK_MONOTONIC ? 0 : moved_now() - moved_now(clock));
}

timespec real_time_of(Nanoseconds deadline) {
  return timespec_of(deadline - (shared != nullptr ? shared->offset.load() : 0));
}

long system_call(long number, long first, long second_argument, long third, long fourth, long fifth,
                 long sixth) {
#ifdef __x86_64__
  // jemalloc also makes system calls while it starts.
  asm volatile("mov %4, %%r10; mov %5, %%r8; mov %6, %%r9; syscall"
               : "+a"(number)
               : "D"(first), "S"(second_argument), "d"(third), "g"(fourth), "g"(fifth), "g"(sixth)
               : "rcx", "r8", "r9", "r10", "r11", "memory");
  constexpr long most_errors = 4096;
  if (number >= 0 || number <= -most_errors) return number;
  errno = static_cast<int>(-number);
  return -1;
#else
  return ORIGINAL(syscall)(number, first, second_argument, third, fourth, fifth, sixth);
#endif
}

}  // namespace idemsim::live::preload

using namespace idemsim::live::preload;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!is_moved(clock))
    return static_cast<int>(system_call(SYS_clock_gettime, clock, reinterpret_cast<long>(time)));
  *time = timespec_of(moved_now(clock));
  return 0;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  if (zone != nullptr) system_call(SYS_gettimeofday, 0, reinterpret_cast<long>(zone));
  const Nanoseconds now = moved_now(CLOCK_REALTIME);
  *time = {now / second, now % second / 1'000};
  return 0;
}

time_t time(time_t* result) noexcept {
  const time_t now = moved_now(CLOCK_REALTIME) / second;
  if (result != nullptr) *result = now;
  return now;
}

int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC) return 0;
  *time = timespec_of(moved_now(CLOCK_REALTIME));
  return base;
}

// A Go program that calls C takes over every signal, and would keep this one from librdkafka.
int sigaction(int signal, const struct sigaction* action, struct sigaction* earlier) noexcept {
  const bool is_ours = signal == idemsim::live::wake_signal && shared_clock() != nullptr;
  return ORIGINAL(sigaction)(signal, is_ours ? nullptr : action, earlier);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The memory that idemsim shares with one command and its descendants, through a file. idemsim
// raises the offsets. The preloaded library adds them to every reading of the time, and notes here
// when each thread's wait ends. All times are in nanoseconds.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace idemsim::live {

/// The environment variable that names the file.
inline constexpr const char* clock_file_variable = "IDEMSIM_CLOCK_FILE";
/// Makes a waiting thread look at the clock again. It is SIGRTMAX-5, which no runtime uses.
inline constexpr int wake_signal = 59;
/// Go reads the time past the library, so its vDSO is changed to add an offset. That offset is at
/// this place in the vDSO's ELF header, which is otherwise zero.
inline constexpr std::uintptr_t offset_in_the_vdso = 8;

struct SharedClock {
  struct Task {
    /// When the thread's wait ends, on the moved monotonic clock. It is 0 outside a timed wait.
    std::atomic<std::int64_t> deadline;
    /// The same for the earliest timer of the process that has this id.
    std::atomic<std::int64_t> alarm;
  };

  /// Added to every clock.
  std::atomic<std::int64_t> offset;
  /// Also added to the time of day.
  std::atomic<std::int64_t> calendar_lead;
  /// Some process has started a timer that the library cannot shorten.
  std::atomic<bool> has_a_real_timer;
  /// Some process has set SO_RCVTIMEO or SO_SNDTIMEO, which only the kernel sees run out.
  std::atomic<bool> has_socket_timeouts;
  /// By the id that a thread has in its own PID namespace. The file is sparse.
  std::array<Task, std::size_t{1} << 22> tasks;
};

}  // namespace idemsim::live

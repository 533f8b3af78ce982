// Go's runtime makes its own system calls, and reads the time straight from the vDSO, so no
// preloaded library reaches it. Its copy of the vDSO is changed instead, to add an offset. Its
// waits need no change: each is for a length of time, and after a signal Go looks at the clock
// again.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include <sys/types.h>

#include "live/clock/proc_file.hpp"

namespace idemsim::live {

class GoClock {
 public:
  /// Changes the vDSO, if the process is a Go program on x86-64. Call it before Go reads the time.
  static void install(pid_t process, std::chrono::nanoseconds offset);
  /// Nothing unless the vDSO of the process has been changed.
  static std::optional<GoClock> of(pid_t process);

  void set_offset(std::chrono::nanoseconds offset) const;

 private:
  explicit GoClock(pid_t process);
  std::uintptr_t place_of_the_code() const;

  ProcFile memory_;
  std::uintptr_t vdso_begin_ = 0;
  std::uintptr_t vdso_end_ = 0;
};

}  // namespace idemsim::live

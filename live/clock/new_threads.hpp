// Finds the threads that begin anywhere on the machine. Linux gives out ids in ascending order, so
// only the new ids are looked up, which is far quicker than reading all of /proc.
#pragma once

#include <vector>

#include <sys/types.h>

#include "live/clock.hpp"
#include "live/clock/proc_file.hpp"

namespace idemsim::live {

class NewThreads {
 public:
  /// The process of a new thread, which may be new itself.
  struct Owner {
    pid_t process = 0;
    pid_t parent = 0;
    bool operator==(const Owner&) const = default;
  };

  /// The id that was given out last.
  pid_t newest();
  /// Those since the last call, and perhaps older ones. A parent comes before its children.
  ///
  /// A thread has its id a moment before /proc shows it. So what was not found is looked for once
  /// more when `have_been_idle` says that no thread of interest can still be making it.
  std::vector<Owner> take(bool have_been_idle);

 private:
  /// Returns false if there is no such thread.
  bool add_the_owner_of(pid_t thread, std::vector<Owner>& owners);

  ProcFile load_{"/proc/loadavg"};
  pid_t taken_up_to_ = 0;
  Clock::time_point last_take_;
  std::vector<pid_t> not_found_;
  bool must_read_all_again_ = false;
};

}  // namespace idemsim::live

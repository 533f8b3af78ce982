// One command whose clock idemsim moves, with all the processes that it starts.
#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "live/clock/go_clock.hpp"
#include "live/clock/new_threads.hpp"
#include "live/clock/shared_clock.hpp"
#include "live/clock/thread_roles.hpp"

namespace idemsim::live {

enum class Busy : std::uint8_t {
  /// Every thread waits for a message, or for a time on the moved clock.
  no,
  running,
  /// A thread waits for a time that no jump brings closer.
  waiting_in_real_time,
};

class ClockFollower {
 public:
  enum class Kind : std::uint8_t {
    /// Each of its waits is checked, since nothing is known of its code.
    service,
    store,
    /// It takes every step, but no leap, after which it would shut itself out of its cluster.
    broker,
    /// The threads of idemsim's own Kafka client and name server. They keep the real time.
    idemsim,
  };

  /// Creates the file that is shared with the command.
  ClockFollower(Kind of_kind, std::filesystem::path shared_file);
  ClockFollower(const ClockFollower&) = delete;
  ClockFollower& operator=(const ClockFollower&) = delete;
  ~ClockFollower();

  void set_offsets(std::chrono::nanoseconds offset, std::chrono::nanoseconds calendar_lead);
  /// Signals each thread whose wait is over on the moved clock, and not yet on the real one.
  void wake_those_due();

  /// Lists the threads of this process, if it is one of the command's. Returns whether one is new.
  bool adopt(NewThreads::Owner owner);
  /// Whether a thread that was woken, or was seen running, has yet to wait again. This is far
  /// quicker than `look`.
  bool is_still_running();
  /// Running threads are passed over if `ignores_running` is set.
  Busy look(bool ignores_running);
  /// The CPU time of all its threads.
  std::chrono::nanoseconds cpu_time() const;

  const Kind kind;
  const std::filesystem::path file;
  /// The command's first process, once it has been started.
  pid_t root = 0;
  /// What the last Busy::waiting_in_real_time was for, as a clause.
  std::string real_wait;

 private:
  struct Thread {
    /// Its id in its own PID namespace.
    pid_t own_id;
    ProcFile stat;
    std::optional<ProcFile> system_call;
    /// The deadline for which it was last signalled.
    std::int64_t woken_for = 0;
    /// A thread begins with the name of the one that made it, so the role follows the latest name.
    std::string name;
    ThreadRole role = ThreadRole::ordinary;
    bool was_seen_as_a_zombie = false;
  };
  struct Process {
    pid_t own_id;
    clockid_t cpu_clock;
    std::map<pid_t, Thread> threads;
    std::optional<GoClock> go_clock;
    std::int64_t woken_for = 0;
  };

  std::int64_t now() const;
  /// Returns whether one is new.
  bool list_threads_of(pid_t id, Process& process);
  void forget_ended_threads();
  Busy look_at(pid_t id, Process& process, pid_t thread_id, Thread& thread);

  SharedClock* shared_;
  std::map<pid_t, Process> processes_;
  /// The process and the id of each thread that was woken, or was seen running.
  std::set<std::pair<pid_t, pid_t>> running_;
  /// The processes in which a thread was found to have ended.
  std::set<pid_t> with_ended_threads_;
};

}  // namespace idemsim::live

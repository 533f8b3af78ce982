// Small operations on a process's children and their descendants.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

namespace idemsim::live {

/// The name that a keeper gives itself.
inline constexpr const char* keeper_name = "keeper";

/// The beginning of a file /proc/PID/stat. The state is X if the file could not be read.
struct ProcessStat {
  std::string_view name;
  char state = 'X';
  pid_t parent = 0;
};
ProcessStat parse_stat(std::string_view line);

/// The ids of the processes in /proc, or of the threads in /proc/PID/task.
std::set<pid_t> ids_in(const std::string& folder);

/// Which process is whose child, at one moment.
class ProcessTree {
 public:
  ProcessTree();
  /// A parent comes before its children.
  std::vector<pid_t> descendants_of(pid_t ancestor) const;

 private:
  std::multimap<pid_t, pid_t> children_;
};

/// Signals every descendant, whichever process group or session it has moved to. A parent gets the
/// signal before its children. `ancestor` itself does not get it.
void signal_descendants(pid_t ancestor, int signal);

/// Tries something that cannot be undone in a child process, and returns what it returned there.
bool succeeds_in_a_child(const std::function<bool()>& attempt);

}  // namespace idemsim::live

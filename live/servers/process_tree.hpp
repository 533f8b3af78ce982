// Small operations on a process's children and their descendants.
#pragma once

#include <functional>

#include <sys/types.h>

namespace idemsim::live {

/// Signals every descendant, whichever process group or session it has moved to. A parent gets the
/// signal before its children. `ancestor` itself does not get it.
void signal_descendants(pid_t ancestor, int signal);

/// Tries something that cannot be undone in a child process, and returns what it returned there.
bool succeeds_in_a_child(const std::function<bool()>& attempt);

}  // namespace idemsim::live

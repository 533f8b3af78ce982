// A keeper is a process between idemsim and a user's command. It adopts every process that the
// command leaves behind, and kills them all when idemsim dies or asks for that.
//
//   idemsim -> keeper -> process 1 of a new PID namespace, a second keeper -> the command
//
// Where Linux allows no PID namespace, the command is the first keeper's child.
#pragma once

#include <csignal>

#include <sys/types.h>

#include "live/servers/confinement.hpp"

namespace idemsim::live {

/// Makes a keeper kill all its descendants, and exit.
inline constexpr int keeper_end_signal = SIGPWR;

/// Call this between fork and exec. The calling process becomes the keeper, and the function
/// returns in the descendant that is to run the command. The keeper exits with the command's exit
/// code, once the command's process group is empty. `first_id` is the command's id in its
/// namespace.
void become_a_keeper(const Confinement& confinement, pid_t idemsim, pid_t first_id) noexcept;

/// Whether Linux allows `Confinement::hides_other_processes` here.
bool can_hide_other_processes();

}  // namespace idemsim::live

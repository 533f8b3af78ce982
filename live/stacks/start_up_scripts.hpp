// The scripts that let Python and Node print their stacks at a signal. A JVM needs none.
#pragma once

#include <csignal>
#include <filesystem>

#include "live/servers/child_process.hpp"

namespace idemsim::live {

/// Gunicorn, Celery and Node itself have uses for SIGQUIT and for the two user-defined signals.
inline constexpr int dump_signal_of_scripts = SIGPWR;

/// Writes the scripts into `folder`, and sets the variables that have them loaded.
void add_start_up_scripts(const std::filesystem::path& folder, LaunchOptions& launch);

/// Node must note where each promise is made, which slows it down. It does so only after this call,
/// from its next start or from the next signal.
void ask_node_to_follow_promises(const std::filesystem::path& folder);

}  // namespace idemsim::live

// Has a running instance of the service print its threads' stacks, and reads them.
#pragma once

#include <filesystem>

#include <sys/types.h>

#include "idemsim/result.hpp"
#include "live/servers/child_process.hpp"
#include "live/stacks/call_stack.hpp"

namespace idemsim::live {

/// A JVM needs no preparation. Python gets a module in `folder`, which prints its stacks at a
/// signal.
void prepare_for_stack_dumps(const std::filesystem::path& folder, EnvironmentVariables& variables);

/// `processes` are all those of one instance.
Platform platform_of(const std::vector<pid_t>& processes);

/// Returns the stack of the thread that waits for a call to that server, or an empty one. This
/// blocks for up to some seconds, and the proxies hold every call meanwhile.
CallStack take_the_callers_stack(const std::vector<pid_t>& processes,
                                 const std::filesystem::path& log, Service server);

}  // namespace idemsim::live

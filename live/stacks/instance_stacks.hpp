// Has a running instance of the service print its threads' stacks, and reads them.
#pragma once

#include <filesystem>

#include <sys/types.h>

#include "idemsim/result.hpp"
#include "live/stacks/call_stack.hpp"

namespace idemsim::live {

/// `processes` are all those of one instance.
Platform platform_of(const std::vector<pid_t>& processes);

/// Call this before the service gets the order. `scripts` is the folder of the start-up scripts.
void prepare_to_take_a_stack(const std::vector<pid_t>& processes,
                             const std::filesystem::path& scripts);
/// Returns the stack of the thread that waits for a call to that server, or an empty one. This
/// blocks for up to some seconds, and the proxies hold every call meanwhile.
CallStack take_the_callers_stack(const std::vector<pid_t>& processes,
                                 const std::filesystem::path& log, Service server);

}  // namespace idemsim::live

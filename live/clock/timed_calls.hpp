// Tells from /proc/PID/task/ID/syscall whether a thread's system call will end at a timeout.
#pragma once

#include <string_view>

namespace idemsim::live {

/// The name of the call if it has a timeout, and otherwise nothing. `line` has the call's number,
/// and then its arguments in hexadecimal.
std::string_view timed_call_in(std::string_view line, bool has_socket_timeouts);

}  // namespace idemsim::live

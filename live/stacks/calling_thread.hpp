// Tells which thread of a dump is waiting for the call that a proxy holds.
#pragma once

#include <functional>

#include "idemsim/result.hpp"
#include "live/stacks/call_stack.hpp"

namespace idemsim::live {

/// Returns the stack of the one thread that has gone from the service's own code into a client of
/// that server. It is empty if there is none, or if several threads have done so at different
/// lines.
CallStack stack_of_the_caller(const std::vector<Stack>& threads, Service server,
                              const std::function<bool(const Frame&)>& is_own);

/// Whether some frame's function or file has that text in its name.
bool passes_through(const Stack& stack, std::string_view library);

}  // namespace idemsim::live

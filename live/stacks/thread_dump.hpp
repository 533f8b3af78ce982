// Reads the stacks that a JVM or Python prints. Lines of any other kind are skipped.
#pragma once

#include <string_view>

#include "live/stacks/call_stack.hpp"

namespace idemsim::live {

/// As a JVM prints them after SIGQUIT.
std::vector<Stack> stacks_in_jvm_dump(std::string_view dump);
/// As Python's module faulthandler prints them. The start-up script for Node prints that form too.
std::vector<Stack> stacks_in_python_dump(std::string_view dump);

/// "com/acme/Listener" for a method of that class, of a class inside it, or of a proxy of it.
std::string top_level_class_of(const Frame& frame);

}  // namespace idemsim::live

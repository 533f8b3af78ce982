#pragma once

#include <string>
#include <vector>

namespace idemsim::test {

/// The arguments that a shell gives to the program for a command that starts with "idemsim".
std::vector<std::string> arguments_of(const std::string& command);

}  // namespace idemsim::test

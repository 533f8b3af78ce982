#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace idemsim::cli {

/// The whole program. Returns its exit code.
int run_program(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err);

}  // namespace idemsim::cli

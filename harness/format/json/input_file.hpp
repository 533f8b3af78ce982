// Reads a file that the user has named, within a size limit.
#pragma once

#include <string>

#include "harness/spec/limits.hpp"

namespace idemsim::harness {

/// Returns the contents of a file or pipe. Throws an InputError if it cannot be read or is larger
/// than `limit`, which must be a whole number of MiB.
std::string read_file(const std::string& path, std::size_t limit = limits::file_bytes);

}  // namespace idemsim::harness

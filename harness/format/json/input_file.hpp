#pragma once

#include <string>

#include "harness/spec/limits.hpp"

namespace idemsim::harness {

/// The bytes of a user's file or pipe. Refuses one past `limit`, which is a whole number of MiB.
std::string read_file(const std::string& path, std::size_t limit = limits::file_bytes);

}  // namespace idemsim::harness

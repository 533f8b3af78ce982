// Finds the mistakes in a service's commands that can be seen before any server starts.
#pragma once

#include "live/service/service_file.hpp"

namespace idemsim::live {

/// Throws an InputError if a command's program, jar or script does not exist.
void require_its_commands(const ServiceFile& service);

}  // namespace idemsim::live

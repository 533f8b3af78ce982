// Finds the file that a stack frame names among the service's sources.
#pragma once

#include <filesystem>
#include <string>

namespace idemsim::studies {

/// A JVM names a file from its source root, as "com/acme/Listener.java", and a script from the
/// service's folder. An editor and a code host need its path from the working directory.
///
/// It is looked for in `service_folder`, and then in the Git repository around that. `file` is
/// returned as it is if there is no such file, or more than one.
std::string path_of_the_source(const std::string& file,
                               const std::filesystem::path& service_folder);

}  // namespace idemsim::studies

// The names of the files in a jar, and its manifest.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace idemsim::live {

struct JarFile {
  std::vector<std::string> names;
  /// With its continued lines joined.
  std::string manifest;

  /// The value of an attribute such as Main-Class, or an empty string.
  std::string attribute(const std::string& name) const;
};

/// A file that cannot be read, or is no jar, gives an empty result.
JarFile read_jar(const std::filesystem::path& path);

}  // namespace idemsim::live

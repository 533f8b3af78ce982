// Class-data sharing for Kafka's JVMs, which halves the time that they take to start. The first run
// lists the classes that the broker loads, and the next one makes an archive of them in the cache.
#pragma once

#include <filesystem>
#include <string>

#include "live/servers/workspace.hpp"

namespace idemsim::live {

/// Without a cache that can be written, the JVMs only start more slowly.
class ClassArchive {
 public:
  /// `jars` is the folder of the class path.
  ClassArchive(const std::filesystem::path& java, const std::filesystem::path& jars,
               const Workspace& workspace);
  ClassArchive(const ClassArchive&) = delete;
  ClassArchive& operator=(const ClassArchive&) = delete;
  /// Keeps the list, if the broker has come as far as to serve a consumer group.
  ~ClassArchive();

  /// The JVM's option. Only one JVM may list its classes.
  std::string option(bool lists_its_classes) const;

 private:
  std::filesystem::path list_;
  std::filesystem::path archive_;
  std::filesystem::path new_list_;
};

}  // namespace idemsim::live

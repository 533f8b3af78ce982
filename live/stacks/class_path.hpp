// Tells a JVM service's own classes from those of its libraries, by the command that started it.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace idemsim::live {

class ClassPath {
 public:
  /// `arguments` are those of `java`, and `folder` is its working directory. `variable` is its
  /// CLASSPATH.
  ClassPath(const std::vector<std::string>& arguments, const std::filesystem::path& folder,
            std::string variable = "");

  /// `name` is such as "com/acme/Listener". A class is the service's own if it is in a class folder
  /// or in BOOT-INF/classes, or if its package is within the parent of the main class's. The latter
  /// finds those in a plain or a shaded jar, and in the service's other modules.
  bool is_own(const std::string& name) const;
  bool has_spring_kafka() const { return has_spring_kafka_; }

 private:
  void add(const std::filesystem::path& entry, bool is_the_main_jar = false);
  void set_the_main_class(std::string name);

  std::vector<std::filesystem::path> class_folders_;
  std::set<std::string> boot_classes_;
  /// Such as "com/acme/", or empty.
  std::string own_package_;
  bool has_spring_kafka_ = false;
};

}  // namespace idemsim::live

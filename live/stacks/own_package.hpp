// The package that holds a JVM service's own classes. The line agent uses this too, and has no C++
// runtime, so nothing here may allocate or throw.
#pragma once

#include <string_view>

namespace idemsim::live {

inline constexpr std::string_view spring_boot_loader = "org/springframework/boot/loader/";

/// Gives "com/acme/" for "com/acme/Main" and for "com/acme/pay/", and "" if there is no package.
constexpr std::string_view package_around(std::string_view name) {
  if (name.ends_with('/')) name.remove_suffix(1);
  name.remove_suffix(name.size() - (name.rfind('/') + 1));
  return name;
}

/// Gives "com/acme/" for "com/acme/pay/Main". The parent of com.acme is no package of the
/// service's, and neither is that of io.github.acme.
constexpr std::string_view own_package_of(std::string_view main_class) {
  const std::string_view package = package_around(main_class);
  const std::string_view parent = package_around(package);
  const bool is_the_parent_its_own = !package_around(parent).empty() &&
                                     !parent.ends_with("/github/") &&
                                     parent != "org/springframework/" && parent != "org/apache/";
  return is_the_parent_its_own ? parent : package;
}

}  // namespace idemsim::live

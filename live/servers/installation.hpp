// Finds the programs and jars that `live` needs, and fetches Kafka for `idemsim live --setup`.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace idemsim::live {

/// Each of these throws an InputError that says how to install what is missing.
std::filesystem::path java_program();
/// As `java_program`, but it also runs the program to see that it is Java 17 or later.
std::filesystem::path recent_java_program();
std::filesystem::path kafka_jars_folder();
/// `what` is the program in words, and `package` is Debian's.
std::filesystem::path require_program(const std::string& name, std::string_view what,
                                      std::string_view package);
[[noreturn]] void throw_not_installed(std::string_view what, std::string_view package);

/// A program of a server that `set_up` fetches. If it has not, the machine's own is used.
std::filesystem::path fetched_program(std::string_view server, const std::string& name);
/// Where `set_up` puts a server that it has fetched.
std::filesystem::path cache_folder_for(std::string_view server);

/// Fetches Kafka's jars with Maven, unless they are already there or KAFKA_HOME is set. Passes to
/// `say` one line about each thing that `live` needs: where it is, or how to install it. Returns
/// whether Java and Kafka are ready, since only some services need the other servers. If
/// `database` is a `ServerKind::name`, that one is fetched if it can be, and must be ready too.
bool set_up(const std::function<void(const std::string&)>& say, const std::string& database = "");

}  // namespace idemsim::live

#include "live/servers/installation.hpp"

#include <charconv>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <span>
#include <sstream>
#include <string_view>
#include <system_error>
#include <thread>

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/input_error.hpp"
#include "live/servers/child_process.hpp"
#include "live/servers/registry.hpp"
#include "live/servers/workspace.hpp"

namespace idemsim::live {

/// Holds servers/broker/pom.xml. The build generates it.
std::span<const Embedded> broker_files();

namespace {

namespace fs = std::filesystem;

fs::path path_from_environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return value == nullptr ? "" : value;
}

fs::path kafka_cache_folder() {
  fs::path cache = path_from_environment("XDG_CACHE_HOME");
  if (cache.empty()) {
    const fs::path home = path_from_environment("HOME");
    if (home.empty())
      throw InputError("there is no folder for Kafka's jars. Set HOME or XDG_CACHE_HOME.");
    cache = home / ".cache";
  }
  return fs::absolute(cache / "idemsim/kafka");
}

bool is_folder(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

// The cache keeps the pom.xml that its jars came from, so a new Kafka version is fetched again.
bool is_up_to_date(const fs::path& cache, std::string_view pom) {
  std::ostringstream cached_pom;
  cached_pom << std::ifstream(cache / "pom.xml").rdbuf();
  return cached_pom.str() == pom && is_folder(cache / "libs");
}

// Maven works in a subfolder, so a failed download leaves the jars of an earlier one in place.
void fetch_kafka(const fs::path& maven, const fs::path& cache, std::string_view pom) {
  const fs::path download = cache / "download";
  fs::remove_all(download);
  fs::create_directories(download);
  std::ofstream(download / "pom.xml") << pom;
  const fs::path log = download / "maven.log";
  ChildProcess process(
      {.command = {fs::absolute(maven), "--batch-mode", "--quiet", "--strict-checksums",
                   "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
                   "-DoutputDirectory=libs"},
       .log = log,
       .folder = download});
  while (process.running()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  if (!process.succeeded())
    throw InputError(
        fmt::format("Maven could not fetch Kafka's jars. Its output is in {}", log.string()));
  fs::remove_all(cache / "libs");
  fs::rename(download / "libs", cache / "libs");
  fs::rename(download / "pom.xml", cache / "pom.xml");
  fs::remove_all(download);
}

fs::path install_kafka(const std::function<void(const std::string&)>& say) {
  if (!path_from_environment("KAFKA_HOME").empty()) return kafka_jars_folder();
  const fs::path cache = kafka_cache_folder();
  const std::string_view pom = text_of(broker_files(), "pom");
  if (is_up_to_date(cache, pom)) return kafka_jars_folder();
  const fs::path maven = require_program("mvn", "Maven, which fetches Kafka's jars,", "maven");
  say(fmt::format("Fetching Kafka's jars with Maven into {}", cache.string()));
  try {
    fetch_kafka(maven, cache, pom);
  } catch (const fs::filesystem_error& error) {
    throw InputError(
        fmt::format("could not write to {}: {}", cache.string(), error.code().message()));
  }
  return kafka_jars_folder();
}

}  // namespace

void throw_not_installed(std::string_view what, std::string_view package) {
  throw InputError(
      fmt::format("{} was not found. On Debian or Ubuntu, install it with `sudo apt-get install "
                  "{}`, and then run `idemsim live --setup`.",
                  what, package));
}

fs::path require_program(const std::string& name, std::string_view what, std::string_view package) {
  fs::path path = find_program(name);
  if (path.empty()) throw_not_installed(what, package);
  return path;
}

fs::path java_program() {
  const fs::path home = path_from_environment("JAVA_HOME");
  if (home.empty()) return require_program("java", "Java 17 or later", "default-jdk-headless");
  fs::path path = find_program(home / "bin/java");
  if (path.empty())
    throw InputError(fmt::format(
        "JAVA_HOME is {}, which has no bin/java. Set it to a Java 17 or later, or unset it.",
        home.string()));
  return path;
}

// Java prints a line such as `openjdk version "17.0.15"`, or "1.8.0_452" for Java 8.
fs::path recent_java_program() {
  constexpr int oldest_version = 17;
  constexpr std::string_view lead = "version \"";
  fs::path java = java_program();
  const Workspace scratch;
  const fs::path log = scratch.log("java");
  output_of({.command = {java, "-version"}, .log = log}, java.string() + " -version");
  std::ifstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(lead) == line.npos) continue;
    std::string version = line.substr(line.find(lead) + lead.size());
    if (version.starts_with("1.")) version.erase(0, 2);
    int major = oldest_version;
    std::from_chars(version.data(), version.data() + version.size(), major);
    if (major >= oldest_version) break;
    throw InputError(fmt::format(
        "{} is Java {}, and Kafka's broker needs Java 17 or later. Set JAVA_HOME to one. A service "
        "that needs the older Java can name it by its whole path.",
        java.string(), major));
  }
  return java;
}

fs::path kafka_jars_folder() {
  const fs::path home = path_from_environment("KAFKA_HOME");
  fs::path jars = fs::absolute((home.empty() ? kafka_cache_folder() : home) / "libs");
  if (is_folder(jars)) return jars;
  if (home.empty())
    throw InputError(fmt::format(
        "Kafka's jars are not in {}. Run `idemsim live --setup` to fetch them, or set KAFKA_HOME "
        "to an installation of Kafka 4.",
        jars.string()));
  throw InputError(fmt::format(
      "KAFKA_HOME is {}, which has no libs folder. Set it to an installation of Kafka 4, or unset "
      "it and run `idemsim live --setup`.",
      home.string()));
}

bool set_up(const std::function<void(const std::string&)>& say) {
  const auto report = [&say](std::string_view name, const auto& find) {
    try {
      say(fmt::format("{}: {}", name, find().string()));
      return true;
    } catch (const InputError& error) {
      say(fmt::format("{}: MISSING. {}", name, error.what()));
      return false;
    }
  };
  const bool has_java = report("Java", recent_java_program);
  const bool has_kafka = report("Kafka", [&say] { return install_kafka(say); });
  for (const ServerKind& kind : server_kinds()) {
    if (kind.find_program != nullptr)
      report(fmt::format("{} (if the consumer uses it)", kind.name), kind.find_program);
  }
  return has_java && has_kafka;
}

}  // namespace idemsim::live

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

#include <boost/algorithm/string/case_conv.hpp>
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

// An installation names its own folder in its files, so it cannot be made elsewhere and then moved.
void fetch_from_conda_forge(const ServerKind& kind,
                            const std::function<void(const std::string&)>& say) {
  const fs::path folder = cache_folder_for(kind.name);
  if (is_folder(folder / "bin")) return;
  const std::string micromamba = find_program("micromamba");
  if (micromamba.empty()) {
    return say(fmt::format(
        "{} is fetched with micromamba, which was not found. See "
        "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
        kind.name));
  }
  say(fmt::format("Fetching {} from conda-forge into {}", kind.name, folder.string()));
  Workspace scratch;
  ChildProcess process(
      {.command = {micromamba, "create", "--yes", "--prefix", folder, "--override-channels",
                   "--channel", "conda-forge", std::string(kind.conda_package)},
       .log = scratch.log("micromamba")});
  while (process.running()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  if (process.succeeded()) return;
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  say("That failed. The log is in " + scratch.keep_logs());
}

fs::path install_kafka(const std::function<void(const std::string&)>& say) {
  if (!path_from_environment("KAFKA_HOME").empty()) return kafka_jars_folder();
  const fs::path cache = cache_folder_for("kafka");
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

fs::path cache_folder_for(std::string_view server) {
  fs::path cache = path_from_environment("XDG_CACHE_HOME");
  if (cache.empty()) {
    const fs::path home = path_from_environment("HOME");
    if (home.empty())
      throw InputError(
          "there is no folder for the servers that idemsim fetches. Set HOME or XDG_CACHE_HOME.");
    cache = home / ".cache";
  }
  return fs::absolute(cache / "idemsim" / boost::to_lower_copy(std::string(server)));
}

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
  fs::path jars = fs::absolute((home.empty() ? cache_folder_for("kafka") : home) / "libs");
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

bool set_up(const std::function<void(const std::string&)>& say, const std::string& database) {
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
  bool has_the_database = true;
  for (const ServerKind& kind : server_kinds()) {
    if (kind.name == database) {
      if (!kind.conda_package.empty()) fetch_from_conda_forge(kind, say);
      has_the_database = report(kind.name, kind.find_program);
    } else if (kind.find_program != nullptr) {
      report(fmt::format("{} (if the consumer uses it)", kind.name), kind.find_program);
    }
  }
  return has_java && has_kafka && has_the_database;
}

fs::path fetched_program(std::string_view server, const std::string& name) {
  for (const std::string& place :
       {(cache_folder_for(server) / "bin" / name).string(), name, "/usr/sbin/" + name}) {
    if (fs::path found = find_program(place); !found.empty()) return found;
  }
  throw InputError(
      fmt::format("{} was not found. Fetch it with `idemsim live --setup --database {}`.", server,
                  boost::to_lower_copy(std::string(server))));
}

}  // namespace idemsim::live

#include "live/servers/class_archive.hpp"

#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "live/servers/child_process.hpp"
#include "live/servers/installation.hpp"
#include "sim/hash.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;

// An archive fits one JVM and one set of jars.
std::string version_of(const fs::path& java, const fs::path& jars) {
  std::string version;
  for (const fs::path& path : {fs::canonical(java), jars}) {
    version +=
        fmt::format("{} {} ", path.string(),
                    static_cast<std::int64_t>(last_write_time(path).time_since_epoch().count()));
  }
  return fmt::format("{:x}", sim::hash_text(version));
}

// Another run may be reading the file, so it is written under this name, and then renamed.
fs::path unfinished(const fs::path& path) { return fmt::format("{}.{}", path.string(), getpid()); }

}  // namespace

ClassArchive::ClassArchive(const fs::path& java, const fs::path& jars, const Workspace& workspace)
    : new_list_(workspace.folder("classes") / "list") {
  std::error_code ignored;
  try {
    list_ = cache_folder_for("kafka-classes") / version_of(java, jars);
    archive_ = list_.string() + ".jsa";
    create_directories(list_.parent_path(), ignored);
    if (exists(archive_, ignored) || !exists(list_, ignored)) return;
    output_of({{java, "-Xshare:dump", "-XX:+UseSerialGC", "-Xmx512m",
                "-XX:SharedClassListFile=" + list_.string(),
                "-XX:SharedArchiveFile=" + unfinished(archive_).string(), "-cp", jars / "*"},
               workspace.log("class-archive")},
              "java -Xshare:dump");
    rename(unfinished(archive_), archive_, ignored);
  } catch (const InputError&) {
    remove(unfinished(archive_), ignored);
    remove(list_, ignored);
  }
}

// The broker is killed, so its last line may be cut off.
ClassArchive::~ClassArchive() {
  const std::string classes = (std::ostringstream() << std::ifstream(new_list_).rdbuf()).str();
  if (list_.empty() || classes.find("coordinator/group/OffsetAndMetadata") == classes.npos) return;
  std::ofstream(unfinished(list_)) << classes.substr(0, classes.rfind('\n') + 1);
  std::error_code ignored;
  rename(unfinished(list_), list_, ignored);
}

std::string ClassArchive::option(bool lists_its_classes) const {
  std::error_code missing;
  if (exists(archive_, missing)) return "-XX:SharedArchiveFile=" + archive_.string();
  return lists_its_classes ? "-XX:DumpLoadedClassList=" + new_list_.string() : "-Xshare:auto";
}

}  // namespace idemsim::live

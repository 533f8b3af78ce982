#include "live/servers/code_files.hpp"

#include <fstream>
#include <sstream>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include "base/text.hpp"
#include "live/servers/confinement.hpp"
#include "sim/hash.hpp"

namespace idemsim::live {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view written_by_the_service = "written";
/// No file ever has this stamp, so the stored cases are never used again.
constexpr std::string_view unknown_stamp = "unknown";

// "lib/*.jar" stands for the names of the files in lib that end in .jar.
std::string stamp_of_listing(const fs::path& pattern) {
  std::set<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(pattern.parent_path(), error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == pattern.extension()) names.insert(entry->path().filename());
  }
  return fmt::format("{:x}", sim::hash_text(fmt::format("{}", fmt::join(names, "/"))));
}

// A reproducible build may keep a file's size and its time of modification, but no program can set
// the time of its last change. Services create and delete temporary folders, so a folder has the
// same stamp as a missing file. A file that has changed since `began` may have been read before
// that.
std::string stamp_of(const fs::path& path, std::optional<timespec> began = {}) {
  if (path.stem() == "*") return stamp_of_listing(path);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  const timespec changed = status.st_ctim;
  if (began && std::tie(changed.tv_sec, changed.tv_nsec) > std::tie(began->tv_sec, began->tv_nsec))
    return std::string(unknown_stamp);
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, changed.tv_sec, changed.tv_nsec);
}

}  // namespace

CodeFiles::CodeFiles(fs::path file_log) : log_(std::move(file_log)) {
  clock_gettime(CLOCK_REALTIME, &began_);
}

FileStamps CodeFiles::newly_used() {
  FileStamps stamps;
  std::ifstream entries(log_, std::ios::binary);
  entries.seekg(read_so_far_);
  // An entry that is being written just now has no NUL yet.
  for (std::string entry; std::getline(entries, entry, '\0') && !entries.eof();) {
    read_so_far_ += std::ssize(entry) + 1;
    const auto use = static_cast<FileUse>(entry.front());
    const fs::path path = entry.substr(1);
    if (use == FileUse::unknown) {
      stamps["a file that idemsim could not see"] = unknown_stamp;
    } else if (use == FileUse::written) {
      if (written_.insert(path).second) stamps[path] = written_by_the_service;
    } else if (!written_.contains(path) && read_.insert(path).second) {
      const std::string& stamp = stamps[path] = stamp_of(path, began_);
      // A service that has listed the folder would also load a new jar, class or migration there.
      const fs::path folder = path.parent_path();
      const fs::path listing = folder / ("*" + path.extension().string());
      const bool was_listed = read_.contains(folder) || read_.contains(folder / "");
      if (!stamp.empty() && path.has_extension() && was_listed && listings_.insert(listing).second)
        stamps[listing] = stamp_of(listing);
    }
  }
  return stamps;
}

std::map<std::string, std::string> CodeFiles::hashes(const fs::path& folder,
                                                     const std::vector<std::string>& command) {
  newly_used();
  std::error_code error;
  const fs::path base = fs::weakly_canonical(fs::current_path() / folder, error);
  std::map<std::string, std::string> all;
  const auto add = [&](const std::string& name) {
    if (all.contains(printable(name)) || !fs::is_regular_file(base / name, error)) return;
    const std::string contents =
        (std::ostringstream() << std::ifstream(base / name, std::ios::binary).rdbuf()).str();
    all[printable(name)] = fmt::format("{:x}", sim::hash_text(contents));
  };
  for (const std::string& path : read_) {
    const fs::path relative = fs::weakly_canonical(path, error).lexically_relative(base);
    // Python's compiled files hold the time of their sources.
    if (!written_.contains(path) && !relative.empty() && *relative.begin() != ".." &&
        relative.extension() != ".pyc")
      add(relative);
  }
  for (const std::string& word : command) add(word);
  return all;
}

// Files of a kind that the service also writes in that folder, such as Python's .pyc, come and go.
std::optional<std::string> a_changed_file_among(const FileStamps& stamps) {
  std::set<std::string> own_listings;
  for (const auto& [path, stamp] : stamps) {
    if (stamp == written_by_the_service)
      own_listings.insert(
          fs::path(path).replace_filename("*" + fs::path(path).extension().string()));
  }
  for (const auto& [path, stamp] : stamps) {
    if (stamp != written_by_the_service && !own_listings.contains(path) && stamp != stamp_of(path))
      return path;
  }
  return std::nullopt;
}

// A path need not be UTF-8, and one that JSON cannot hold then counts as changed.
}  // namespace idemsim::live

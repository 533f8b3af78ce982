#include "live/servers/workspace.hpp"

#include <cstdlib>

#include <unistd.h>

#include "base/input_error.hpp"

namespace idemsim::live {

namespace fs = std::filesystem;

Workspace::Workspace(const fs::path& parent) {
  std::error_code error;
  std::string pattern = fs::absolute((parent.empty() ? fs::temp_directory_path(error) : parent) /
                                     "idemsim-live-XXXXXX");
  if (error || mkdtemp(pattern.data()) == nullptr)
    throw InputError(
        "could not create a temporary folder. Check that TMPDIR names a writable folder");
  root_ = pattern;
  confinement.workspace = root_ / "data";
  // PostgreSQL refuses to run as root, and its user must reach its own folder.
  const fs::perms passable = geteuid() == 0 ? fs::perms::others_exec : fs::perms::none;
  for (const fs::path& path : {root_, root_ / "data", root_ / "logs"}) {
    fs::create_directory(path);
    fs::permissions(path,
                    fs::perms::owner_all | (path == root_ / "logs" ? fs::perms::none : passable));
  }
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(keeps_logs_ ? root_ / "data" : root_, ignored);
}

fs::path Workspace::folder(const std::string& name) const {
  fs::path path = root_ / "data" / name;
  fs::create_directories(path);
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

std::string Workspace::keep_logs() {
  keeps_logs_ = !fs::is_empty(root_ / "logs");
  return keeps_logs_ ? root_ / "logs" : "";
}

}  // namespace idemsim::live

#include "studies/service/source_file.hpp"

#include <vector>

namespace idemsim::studies {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_source_root = 10;

// Build tools copy and generate sources into these, and tests may shadow a class.
bool may_hold_the_services_source(const fs::path& folder) {
  const std::string name = folder.filename().string();
  return !name.starts_with('.') && name != "target" && name != "build" && name != "node_modules" &&
         (name != "test" || folder.parent_path().filename() != "src");
}

std::vector<fs::path> files_within(const fs::path& top, const fs::path& file) {
  std::error_code error;
  if (fs::is_regular_file(top / file, error)) return {top / file};
  std::vector<fs::path> found;
  for (fs::recursive_directory_iterator
           entry(top, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end; entry.increment(error)) {
    std::error_code unreadable;
    if (entry->is_symlink(unreadable) || !entry->is_directory(unreadable)) continue;
    if (entry.depth() >= deepest_source_root || !may_hold_the_services_source(entry->path())) {
      entry.disable_recursion_pending();
    } else if (fs::is_regular_file(entry->path() / file, unreadable)) {
      found.push_back(entry->path() / file);
    }
  }
  return found;
}

fs::path repository_around(fs::path folder) {
  for (std::error_code error; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", error)) return folder;
  }
  return {};
}

}  // namespace

std::string path_of_the_source(const std::string& file, const fs::path& service_folder) {
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(service_folder, error);
  std::vector<fs::path> found = files_within(folder, file);
  if (const fs::path repository = repository_around(folder); found.empty() && !repository.empty())
    found = files_within(repository, file);
  if (found.size() != 1) return file;
  const std::string relative = fs::relative(found.front(), error).string();
  return relative.empty() || relative.starts_with("../") ? found.front().string() : relative;
}

}  // namespace idemsim::studies

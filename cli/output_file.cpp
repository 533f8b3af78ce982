#include "cli/output_file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <unistd.h>

#include "harness/format/value.hpp"

namespace idemsim::cli {

namespace fs = std::filesystem;

void write_whole_file(const std::string& path, std::string_view contents) {
  std::error_code error;
  // A device or a pipe cannot be replaced, and a link is followed.
  const bool in_place = fs::is_other(path, error);
  const fs::path resolved = in_place ? fs::path(path) : fs::weakly_canonical(path, error);
  const fs::path draft = in_place ? path : fmt::format("{}.{}.tmp", resolved.string(), getpid());
  if (!error) {
    std::ofstream file(draft, std::ios::binary);
    file << contents;
    file.close();
    if (!file) error.assign(errno, std::generic_category());
  }
  if (!error && !in_place) fs::rename(draft, resolved, error);
  if (!error) return;

  std::error_code ignored;
  if (!in_place) fs::remove(draft, ignored);
  throw harness::InputError(fmt::format("{}: cannot be written: {}", path, error.message()));
}

void prepare_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw harness::InputError(
        fmt::format("{}: cannot be used as a folder: {}", path, error.message()));
  }
}

void refuse_to_overwrite(const std::string& path, const std::string& input) {
  std::error_code missing;
  if (fs::equivalent(path, input, missing)) {
    throw harness::InputError(path + ": this is one of the scenario files; choose another name");
  }
}

}  // namespace idemsim::cli

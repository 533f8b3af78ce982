#include "cli/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/input_error.hpp"

namespace idemsim::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

// A full disk may be reported only by fflush or fsync, so both are checked.
std::error_code write_bytes(const fs::path& path, const TextWriter& write) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (!file) return last_error();
  std::error_code error;
  write([&](std::string_view piece) {
    if (!error && std::fwrite(piece.data(), 1, piece.size(), file.get()) != piece.size())
      error = last_error();
  });
  if (!error &&
      (std::fflush(file.get()) != 0 || (fsync(fileno(file.get())) != 0 && errno != EINVAL)))
    error = last_error();
  return std::fclose(file.release()) == 0 || error ? error : last_error();
}

[[noreturn]] void refuse_writing(const std::string& path, std::error_code error) {
  throw InputError(fmt::format("{}: cannot be written: {}", path, error.message()));
}

}  // namespace

void write_whole_file(const std::string& path, std::string_view contents) {
  write_whole_file(path, writer_of(contents));
}

void write_whole_file(const std::string& path, const TextWriter& write) {
  std::error_code error;
  // A device or a pipe cannot be replaced, so it is written in place. A symbolic link is followed.
  const bool in_place = fs::is_other(path, error);
  const fs::path resolved = in_place ? fs::path(path) : fs::weakly_canonical(path, error);
  const fs::path draft = in_place ? path : fmt::format("{}.{}.tmp", resolved.string(), getpid());
  const auto discard_draft = [&] {
    std::error_code ignored;
    if (!in_place) fs::remove(draft, ignored);
  };
  try {
    if (!error) error = write_bytes(draft, write);
  } catch (...) {
    discard_draft();
    throw;
  }
  if (!error && !in_place) fs::rename(draft, resolved, error);
  if (!error) return;
  discard_draft();
  refuse_writing(path, error);
}

void write_new_file(const std::string& path, std::string_view contents) {
  const int claimed = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (claimed < 0 && errno == EEXIST)
    throw InputError(
        path + ": this file exists already, so idemsim has not changed it; choose another name");
  if (claimed < 0) refuse_writing(path, last_error());
  close(claimed);
  if (const std::error_code error = write_bytes(path, writer_of(contents))) {
    std::remove(path.c_str());
    refuse_writing(path, error);
  }
}

std::string write_under_a_free_name(const std::string& folder, const std::string& stem,
                                    std::string_view extension, std::string_view contents) {
  for (int number = 1;; ++number) {
    const std::string suffix = number == 1 ? "" : fmt::format("-{}", number);
    const fs::path path = fs::path(folder) / fmt::format("{}{}{}", stem, suffix, extension);
    std::error_code unreadable;
    if (!fs::exists(fs::symlink_status(path, unreadable))) {
      write_whole_file(path.string(), contents);
      return path.string();
    }
    if (fs::file_size(path, unreadable) != contents.size()) continue;
    std::ostringstream held;
    held << std::ifstream(path, std::ios::binary).rdbuf();
    if (held.str() == contents) return path.string();
  }
}

void prepare_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error = last_error();
  if (error) {
    throw InputError(fmt::format("{}: cannot be used as a folder: {}", path, error.message()));
  }
}

void require_a_folder_for(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  if (!folder.empty() && access(folder.c_str(), X_OK) != 0) refuse_writing(path, last_error());
}

void refuse_to_overwrite(const std::string& path, const std::string& input) {
  std::error_code missing;
  if (path == input || fs::equivalent(path, input, missing)) {
    throw InputError(
        path + ": this command reads that file, so it cannot also write it; choose another name");
  }
}

}  // namespace idemsim::cli

// Reads a user's file into memory, and stops as soon as the size limit is passed.
#include "harness/format/json/input_file.hpp"

#include <cerrno>
#include <fstream>

#include <fmt/core.h>

#include "harness/format/json/value.hpp"

namespace idemsim::harness {

// The file is read in blocks, because a pipe has no size that could be checked first.
std::string read_file(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string block(std::size_t{1} << 16U, '\0');
  while (file && text.size() <= limit) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    text.append(block, 0, static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > limit) {
    throw InputError(
        fmt::format("{}: this file is larger than the limit of {} MiB", path, limit >> 20U));
  }
  if (!file.eof()) {
    throw InputError(
        fmt::format("{}: cannot be read: {}", path, std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace idemsim::harness

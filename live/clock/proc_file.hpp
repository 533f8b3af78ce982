// A file in /proc that is kept open, because it is read again and again.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace idemsim::live {

class ProcFile {
 public:
  explicit ProcFile(const std::string& path, int mode = O_RDONLY)
      : file_(open(path.c_str(), mode | O_CLOEXEC)) {}
  ProcFile(ProcFile&& other) noexcept : file_(std::exchange(other.file_, -1)) {}
  ProcFile& operator=(ProcFile&&) = delete;
  ~ProcFile() {
    if (file_ >= 0) close(file_);
  }

  /// The first line or so. It is empty if the file cannot be read, as when its thread has ended.
  std::string_view beginning() { return read_at(0, bytes_.size()); }
  /// The result holds until the next read.
  std::string_view read_at(std::uintptr_t place, std::size_t size) {
    const ssize_t got =
        pread(file_, bytes_.data(), std::min(size, bytes_.size()), static_cast<off_t>(place));
    return {bytes_.data(), got > 0 ? static_cast<std::size_t>(got) : 0};
  }
  bool write_at(std::uintptr_t place, std::string_view bytes) const {
    return pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(place)) ==
           std::ssize(bytes);
  }

 private:
  int file_;
  std::array<char, 192> bytes_{};
};

}  // namespace idemsim::live

#include "live/servers/process_tree.hpp"

#include <array>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace idemsim::live {
namespace {

pid_t process_id_in(std::string_view text) {
  pid_t id = 0;
  std::from_chars(text.data(), text.data() + text.size(), id);
  return id;
}

// The file begins "PID (NAME) STATE PARENT", and NAME may hold any character.
pid_t parent_in(const std::filesystem::path& stat_file) {
  std::array<char, 128> bytes{};
  const int file = open(stat_file.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const ssize_t size = read(file, bytes.data(), bytes.size());
  close(file);
  const std::string_view line(bytes.data(), size > 0 ? static_cast<std::size_t>(size) : 0);
  const std::size_t name_end = line.rfind(") ");
  const std::size_t parent = name_end + std::string_view(") S ").size();
  return name_end == line.npos || parent > line.size() ? 0 : process_id_in(line.substr(parent));
}

}  // namespace

void signal_descendants(pid_t ancestor, int signal) {
  std::map<pid_t, std::vector<pid_t>> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const pid_t process = process_id_in(entry->path().filename().string());
    if (process > 0) children[parent_in(entry->path() / "stat")].push_back(process);
  }
  std::vector<pid_t> family{ancestor};
  for (std::size_t next = 0; next < family.size(); ++next) {
    const auto found = children.extract(family[next]);
    if (found.empty()) continue;
    for (const pid_t child : found.mapped()) {
      kill(child, signal);
      family.push_back(child);
    }
  }
}

bool succeeds_in_a_child(const std::function<bool()>& attempt) {
  const pid_t child = fork();
  if (child == 0) _exit(attempt() ? 0 : 1);
  int status = 1;
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}

}  // namespace idemsim::live

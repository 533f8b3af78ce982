#include "live/servers/process_tree.hpp"

#include <charconv>
#include <csignal>
#include <filesystem>
#include <map>
#include <string_view>
#include <vector>

#include <sys/wait.h>
#include <unistd.h>

#include "live/clock/proc_file.hpp"

namespace idemsim::live {
namespace {

pid_t process_id_in(std::string_view text) {
  pid_t id = 0;
  std::from_chars(text.data(), text.data() + text.size(), id);
  return id;
}

}  // namespace

// The file begins "ID (NAME) STATE PARENT", and NAME may hold any character.
ProcessStat parse_stat(std::string_view line) {
  const std::size_t begin = line.find('(') + 1;
  const std::size_t end = line.rfind(')');
  const std::size_t parent = end + std::string_view(") S ").size();
  if (end == line.npos || parent > line.size()) return {};
  return {line.substr(begin, end - begin), line[end + 2], process_id_in(line.substr(parent))};
}

std::set<pid_t> ids_in(const std::string& folder) {
  std::set<pid_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (const pid_t id = process_id_in(entry->path().filename().string()); id > 0) ids.insert(id);
  }
  return ids;
}

ProcessTree::ProcessTree() {
  for (const pid_t process : ids_in("/proc")) {
    ProcFile stat("/proc/" + std::to_string(process) + "/stat");
    children_.emplace(parse_stat(stat.beginning()).parent, process);
  }
}

// An id that is used again while /proc is being read could close a circle.
std::vector<pid_t> ProcessTree::descendants_of(pid_t ancestor) const {
  std::vector<pid_t> family{ancestor};
  for (std::size_t next = 0; next < family.size(); ++next) {
    for (auto [child, end] = children_.equal_range(family[next]); child != end; ++child) {
      if (child->second != ancestor) family.push_back(child->second);
    }
  }
  return {family.begin() + 1, family.end()};
}

void signal_descendants(pid_t ancestor, int signal) {
  for (const pid_t process : ProcessTree().descendants_of(ancestor)) kill(process, signal);
}

bool succeeds_in_a_child(const std::function<bool()>& attempt) {
  const pid_t child = fork();
  if (child == 0) _exit(attempt() ? 0 : 1);
  int status = 1;
  if (child > 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}

}  // namespace idemsim::live

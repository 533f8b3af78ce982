#include "live/coverage/line_log.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>

namespace idemsim::live {
namespace {

struct LoadedMethod {
  std::string file;
  std::string name;
  std::set<int> lines;

  friend auto operator<=>(const LoadedMethod&, const LoadedMethod&) = default;
};

// A getter has one line, and so has nearly all that Lombok or the compiler generates. A setter has
// a second for its return.
bool is_boilerplate(const LoadedMethod& method) {
  constexpr std::array<std::string_view, 5> names{"<init>", "<clinit>", "equals", "hashCode",
                                                  "toString"};
  if (method.name.starts_with("lambda$")) return false;
  return std::ranges::count(names, method.name) > 0 ||
         method.lines.size() <= (method.name.starts_with("set") ? 2U : 1U);
}

class LineLog {
 public:
  LineLog(std::string_view log, std::size_t start_up_size) {
    std::istringstream entries{std::string(log)};
    std::size_t offset = 0;
    for (std::string entry; std::getline(entries, entry); offset += entry.size() + 1) {
      if (entry.ends_with(" ."))
        add(entry, offset < start_up_size ? FirstRun::at_start_up : FirstRun::later);
    }
  }

  std::vector<SourceLine> unreached_lines() const {
    std::set<std::string> listener_files;
    for (const LoadedMethod& method : methods_) {
      if (has_a_line(method, FirstRun::later)) listener_files.insert(method.file);
    }
    std::set<SourceLine> unreached;
    for (const LoadedMethod& method : methods_) {
      const bool ran_only_at_start_up =
          has_a_line(method, FirstRun::at_start_up) && !has_a_line(method, FirstRun::later);
      if (!listener_files.contains(method.file) || ran_only_at_start_up) continue;
      for (const int line : method.lines) {
        if (!first_runs_.contains({method.file, line})) unreached.insert({method.file, line});
      }
    }
    return {unreached.begin(), unreached.end()};
  }

 private:
  enum class FirstRun : bool { at_start_up, later };

  void add(const std::string& entry, FirstRun when) {
    std::istringstream words(entry);
    std::string kind;
    LoadedMethod method;
    words >> kind >> method.file;
    if (kind == "method") words >> method.name;
    for (int line = 0; words >> line;) {
      if (kind == "ran") first_runs_.try_emplace({method.file, line}, when);
      method.lines.insert(line);
    }
    if (kind == "method" && !is_boilerplate(method)) methods_.insert(std::move(method));
  }

  bool has_a_line(const LoadedMethod& method, FirstRun when) const {
    return std::ranges::any_of(method.lines, [&](int line) {
      const auto found = first_runs_.find({method.file, line});
      return found != first_runs_.end() && found->second == when;
    });
  }

  /// Without the boilerplate.
  std::set<LoadedMethod> methods_;
  std::map<SourceLine, FirstRun> first_runs_;
};

}  // namespace

std::vector<SourceLine> unreached_lines_in(std::string_view log, std::size_t start_up_size) {
  return LineLog(log, start_up_size).unreached_lines();
}

}  // namespace idemsim::live

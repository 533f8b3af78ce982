#include "live/stacks/instance_stacks.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "live/clock.hpp"
#include "live/stacks/calling_thread.hpp"
#include "live/stacks/class_path.hpp"
#include "live/stacks/start_up_scripts.hpp"
#include "live/stacks/thread_dump.hpp"

namespace idemsim::live {
namespace {

std::string text_of_file(const std::filesystem::path& path, std::streamoff from = 0) {
  std::ifstream file(path, std::ios::binary);
  if (from > 0) file.seekg(from);
  return (std::ostringstream() << file.rdbuf()).str();
}

bool is_in_an_own_script(const Frame& frame) {
  constexpr std::array library_folders{"/lib/python", "/lib64/python", "-packages/",
                                       "/node_modules/"};
  return !frame.file.starts_with('<') && !frame.file.starts_with("node:") &&
         std::ranges::none_of(library_folders, [&frame](const char* folder) {
           return frame.file.find(folder) != std::string::npos;
         });
}

class InstanceProcess {
 public:
  explicit InstanceProcess(pid_t id) : id_(id), proc_("/proc/" + std::to_string(id)) {}

  bool is_a_jvm() const { return has_loaded("/libjvm.so"); }
  bool is_python() const {
    return link("exe").filename().string().starts_with("python") || has_loaded("/libpython");
  }

  bool is_node() const { return link("exe").filename().string().starts_with("node"); }

  // The signal would end a process that has no handler for it, as a JVM with -Xrs has not.
  bool send(int signal) const { return has_a_handler_for(signal) && kill(id_, signal) == 0; }

  ClassPath class_path() const {
    std::vector<std::string> arguments = words_in("cmdline");
    if (!arguments.empty()) arguments.erase(arguments.begin());
    constexpr std::string_view name = "CLASSPATH=";
    std::string variable;
    for (const std::string& assignment : words_in("environ")) {
      if (assignment.starts_with(name)) variable = assignment.substr(name.size());
    }
    return {arguments, link("cwd"), variable};
  }

  CallStack stack_in_the_jvm(const std::filesystem::path& log, Service server) const {
    const ClassPath classes = class_path();
    const std::string dump = dump_after(SIGQUIT, "fd/1", log, "JNI global ref");
    return stack_of_the_caller(stacks_in_jvm_dump(dump), server, [&classes](const Frame& frame) {
      return classes.is_own(top_level_class_of(frame));
    });
  }

  CallStack stack_in_a_script(const std::filesystem::path& log, Service server) const {
    const std::string dump =
        dump_after(dump_signal_of_scripts, "fd/2", log, "(most recent call first)");
    CallStack stack = stack_of_the_caller(stacks_in_python_dump(dump), server, is_in_an_own_script);
    const std::filesystem::path folder = link("cwd");
    for (Frame& frame : stack.own) {
      const std::filesystem::path whole = (folder / frame.file).lexically_normal();
      const std::string relative = whole.lexically_relative(folder);
      frame.file = relative.starts_with("..") ? whole.string() : relative;
    }
    return stack;
  }

 private:
  bool has_loaded(std::string_view library) const {
    return text_of_file(proc_ / "maps").find(library) != std::string::npos;
  }
  std::filesystem::path link(const char* name) const {
    std::error_code gone;
    return read_symlink(proc_ / name, gone);
  }
  std::vector<std::string> words_in(const char* name) const {
    std::vector<std::string> words;
    std::ifstream file(proc_ / name);
    for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
    return words;
  }

  bool has_a_handler_for(int signal) const {
    constexpr std::string_view lead = "SigCgt:\t";
    const std::string status = text_of_file(proc_ / "status");
    const std::size_t found = status.find(lead);
    if (found == std::string::npos) return false;
    std::uint64_t caught = 0;
    std::from_chars(&status[found + lead.size()], status.data() + status.size(), caught, 16);
    return (caught >> (signal - 1) & 1U) != 0;
  }

  // The dump is whole once it has the `marker` and has stopped growing. A wrapper script may have
  // sent the process's output to a file of its own.
  std::string dump_after(int signal, const char* descriptor, const std::filesystem::path& log,
                         std::string_view marker) const {
    using namespace std::chrono_literals;
    std::error_code error;
    const std::filesystem::path output =
        is_regular_file(proc_ / descriptor, error) ? proc_ / descriptor : log;
    const auto start = static_cast<std::streamoff>(file_size(output, error));
    if (error || !send(signal)) return "";
    std::string dump;
    for (const auto limit = Clock::now() + 5s; Clock::now() < limit;) {
      std::this_thread::sleep_for(30ms);
      const std::string earlier = std::exchange(dump, text_of_file(output, start));
      if (earlier.find(marker) != std::string::npos && (signal == SIGQUIT || earlier == dump))
        return dump;
    }
    return "";
  }

  pid_t id_;
  std::filesystem::path proc_;
};

}  // namespace

void prepare_to_take_a_stack(const std::vector<pid_t>& processes,
                             const std::filesystem::path& scripts) {
  ask_node_to_follow_promises(scripts);
  for (const pid_t id : processes) {
    if (const InstanceProcess process(id); process.is_node()) process.send(dump_signal_of_scripts);
  }
}

Platform platform_of(const std::vector<pid_t>& processes) {
  Platform platform = Platform::other;
  for (const pid_t id : processes) {
    const InstanceProcess process(id);
    if (process.is_node()) platform = std::max(platform, Platform::node);
    if (process.is_python()) platform = std::max(platform, Platform::python);
    if (!process.is_a_jvm()) continue;
    platform = std::max(
        platform, process.class_path().has_spring_kafka() ? Platform::spring_kafka : Platform::jvm);
  }
  return platform;
}

// A launcher such as Maven comes before the process that it has started.
CallStack take_the_callers_stack(const std::vector<pid_t>& processes,
                                 const std::filesystem::path& log, Service server) {
  CallStack stack;
  for (auto id = processes.rbegin(); id != processes.rend() && stack.own.empty(); ++id) {
    const InstanceProcess process(*id);
    if (process.is_a_jvm()) {
      stack = process.stack_in_the_jvm(log, server);
    } else if (process.is_python() || process.is_node()) {
      stack = process.stack_in_a_script(log, server);
    }
  }
  return stack;
}

}  // namespace idemsim::live

// A program that we have started, with all that it starts in turn.
#pragma once

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace idemsim::live {

using EnvironmentVariables = std::map<std::string, std::string>;

struct User {
  uid_t id;
  gid_t group;
};

struct LaunchOptions {
  std::vector<std::string> command;
  /// Takes its output and its errors.
  std::filesystem::path log;
  /// Where it runs, if not where we do.
  std::filesystem::path folder;
  /// On top of our own environment.
  EnvironmentVariables variables;
  std::optional<User> user;
  /// What ends it at once. It also gets this if we are killed.
  int kill_signal = SIGKILL;
};

/// Empty if PATH has no such program.
std::string find_program(const std::string& name);

/// It leads a process group of its own, which gets every signal. So Ctrl-C reaches only us.
class ChildProcess {
 public:
  explicit ChildProcess(const LaunchOptions& launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void signal(int number) const;
  /// Until the last of its group has ended.
  bool running();
  bool succeeded() const { return status_ == 0; }
  /// Throws an InputError with the end of its log.
  [[noreturn]] void fail_with_log(const std::string& what) const;

 private:
  void reap(int flags);

  std::filesystem::path log_;
  int kill_signal_;
  /// Zero once it is gone, since the number may then be another's.
  pid_t group_ = 0;
  int status_ = 0;
};

}  // namespace idemsim::live

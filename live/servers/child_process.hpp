// A child process, together with every process that it starts in turn.
#pragma once

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "live/clock/moved_clock.hpp"
#include "live/servers/confinement.hpp"

namespace idemsim::live {

using EnvironmentVariables = std::map<std::string, std::string>;

struct User {
  uid_t id;
  gid_t group;
};

struct LaunchOptions {
  std::vector<std::string> command;
  /// The file that receives standard output and standard error.
  std::filesystem::path log;
  /// The working directory. If it is empty, idemsim's own is used.
  std::filesystem::path folder;
  /// Added to what the process inherits of idemsim's own environment.
  EnvironmentVariables variables;
  std::optional<User> user;
  /// The signal that ends the process at once. The kernel also sends it if idemsim is killed.
  int kill_signal = SIGKILL;
  /// If set, this file receives standard output in place of the log.
  std::filesystem::path output;
  /// Every command of the user's has one. idemsim's own servers and tools do not.
  std::optional<Confinement> confinement;
  /// If set, the process follows this clock.
  MovedClock* clock = nullptr;
  ClockFollower::Kind follows_as = ClockFollower::Kind::store;
};

/// The variables of idemsim's environment that a user's command gets: those that locate programs
/// and set the locale, and those that match one of `further_names`.
EnvironmentVariables inherited_variables(const std::vector<std::string>& further_names);

/// Returns the program's path, or an empty string if it is not on the PATH. A name with a slash is
/// looked for from `folder`, if that is given.
std::string find_program(const std::string& name, const std::filesystem::path& folder = {});

/// Database servers refuse to run as root. So if idemsim does, this gives the folder and its files
/// to the user nobody, and returns that user.
std::optional<User> owner_for_a_server(const std::filesystem::path& folder);

/// Runs a short command to its end, and returns its standard output. If it fails or takes more than
/// a minute, this throws an InputError that begins with `what`.
std::string output_of(LaunchOptions launch, const std::string& what);

/// A line of a log without its colours, and cut to a few hundred characters.
std::string message_in(std::string line);
/// The last messages in a log, without the frames of stack traces.
std::vector<std::string> last_messages_in(const std::filesystem::path& log, std::size_t count);

/// The child leads its own process group, and signals go to that whole group. Ctrl-C in the
/// terminal therefore reaches only idemsim, which then shuts the children down. The child of a
/// confined command is its keeper, and signals go to all of the keeper's descendants.
class ChildProcess {
 public:
  explicit ChildProcess(LaunchOptions launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  void signal(int number) const;
  /// The ids of the processes that it has started. A parent comes before its children.
  std::vector<pid_t> descendants() const;
  /// True until the last process of the group has exited.
  bool running();
  bool succeeded() const { return status_ == 0; }
  /// Throws an InputError that says `what`, followed by the last message in the log.
  [[noreturn]] void fail_with_log(const std::string& what) const;

 private:
  void reap(int flags);

  std::filesystem::path log_;
  int kill_signal_;
  bool has_a_keeper_;
  /// Zero once the group has exited, because the system may then reuse the id.
  pid_t group_ = 0;
  int status_ = 0;
  std::shared_ptr<ClockFollower> follower_;
};

}  // namespace idemsim::live

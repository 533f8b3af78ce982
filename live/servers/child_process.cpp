#include "live/servers/child_process.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <fstream>
#include <ranges>
#include <sstream>
#include <utility>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/version.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input_error.hpp"
#include "live/clock.hpp"
#include "live/servers/keeper.hpp"
#include "live/servers/process_tree.hpp"

#if BOOST_VERSION < 108600
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
#else
// Boost 1.88 has no header that includes the whole of version 1.
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/env.hpp>
#include <boost/process/v1/environment.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/search_path.hpp>
#endif

namespace idemsim::live {
namespace {

#if BOOST_VERSION < 108600
namespace process = boost::process;
#else
namespace process = boost::process::v1;
#endif

// None of these holds a secret, or chooses a profile or a server. JAVA_TOOL_OPTIONS can, so it is
// not among them.
constexpr std::array usual_variables{"PATH",
                                     "HOME",
                                     "USER",
                                     "LOGNAME",
                                     "SHELL",
                                     "TERM",
                                     "TMPDIR",
                                     "TZ",
                                     "LANG",
                                     "LANGUAGE",
                                     "LC_*",
                                     "XDG_CACHE_HOME",
                                     "LD_LIBRARY_PATH",
                                     "JAVA_HOME",
                                     "MAVEN_HOME",
                                     "GRADLE_USER_HOME",
                                     "VIRTUAL_ENV",
                                     "PYTHONPATH",
                                     "PYENV_ROOT",
                                     "PYENV_VERSION",
                                     "NODE_PATH",
                                     "GOROOT",
                                     "GOPATH",
                                     "DOTNET_ROOT"};

// Each command starts from another id in its PID namespace, with room for its threads and children.
// The ids stay below Linux's default limit of 32,768.
pid_t next_first_id() {
  static std::atomic<unsigned> launches = 0;
  return static_cast<pid_t>(1'000 + (static_cast<unsigned>(getpid()) + 499 * launches++) % 30'000);
}

// Runs between fork and exec. A change of user clears the parent-death signal, so that is set last.
void detach(const LaunchOptions& launch) {
  setpgid(0, 0);
  if (!launch.output.empty()) {
    const int output = creat(launch.output.c_str(), 0600);
    if (output < 0 || dup2(output, STDOUT_FILENO) < 0) _exit(126);
  }
  close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  if (!launch.folder.empty() && chdir(launch.folder.c_str()) != 0) _exit(126);
  if (launch.user && (setgroups(0, nullptr) != 0 || setgid(launch.user->group) != 0 ||
                      setuid(launch.user->id) != 0)) {
    _exit(126);
  }
  if (!launch.confinement) prctl(PR_SET_PDEATHSIG, launch.kill_signal);
}

}  // namespace

EnvironmentVariables inherited_variables(const std::vector<std::string>& further_names) {
  std::vector<std::string> patterns = further_names;
  patterns.insert(patterns.end(), usual_variables.begin(), usual_variables.end());
  EnvironmentVariables inherited;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string name(assignment.substr(0, assignment.find('=')));
    const auto matches = [&name](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (name.size() < assignment.size() && std::ranges::any_of(patterns, matches))
      inherited.emplace(name, assignment.substr(name.size() + 1));
  }
  return inherited;
}

std::string find_program(const std::string& name, const std::filesystem::path& folder) {
  if (name.find('/') == std::string::npos) return process::search_path(name).string();
  const std::string path = folder / name;
  return access(path.c_str(), X_OK) == 0 ? path : "";
}

std::optional<User> owner_for_a_server(const std::filesystem::path& folder) {
  if (geteuid() != 0) return std::nullopt;
  const passwd* nobody = getpwnam("nobody");  // NOLINT(concurrency-mt-unsafe): only here.
  const auto give = [nobody](const std::filesystem::path& path) {
    if (nobody != nullptr && chown(path.c_str(), nobody->pw_uid, nobody->pw_gid) == 0) return;
    throw InputError(
        "the database refuses to run as root, and its files could not be given to the user nobody. "
        "Run idemsim as an ordinary user");
  };
  give(folder);
  for (const auto& file : std::filesystem::directory_iterator(folder)) give(file.path());
  return User{nobody->pw_uid, nobody->pw_gid};
}

std::string output_of(LaunchOptions launch, const std::string& what) {
  launch.output = launch.log.string() + ".out";
  const auto limit = Clock::now() + std::chrono::minutes(1);
  ChildProcess child(launch);
  while (child.running()) {
    if (Clock::now() > limit) child.fail_with_log(what + " took over a minute");
    usleep(1000);
  }
  if (!child.succeeded()) child.fail_with_log(what + " failed");
  std::ostringstream output;
  output << std::ifstream(launch.output, std::ios::binary).rdbuf();
  return output.str();
}

// Loggers colour their lines with sequences such as ESC [ 31 m.
std::string message_in(std::string line) {
  constexpr std::size_t longest = 400;
  for (std::size_t at = 0; (at = line.find("\x1b[", at)) != line.npos;) {
    const std::size_t end = line.find_first_not_of("0123456789;", at + 2);
    line.erase(at, end == line.npos ? end : end - at + 1);
  }
  std::ranges::replace(line, '\t', ' ');
  return line.size() > longest ? line.substr(0, longest) + "..." : line;
}

namespace {

bool tells_of_an_error(const std::string& message) {
  return boost::icontains(message, "error") || boost::icontains(message, "exception");
}

}  // namespace

std::vector<std::string> last_messages_in(const std::filesystem::path& log, std::size_t count) {
  std::ifstream lines(log);
  std::vector<std::string> last;
  for (std::string line; std::getline(lines, line);) {
    const bool is_a_frame = line.starts_with('\t') || line.starts_with(' ');
    const bool is_about_options = line.starts_with("Picked up JAVA_TOOL_OPTIONS");
    if (!line.empty() && !is_a_frame && !is_about_options) last.push_back(message_in(line));
    if (last.size() > count) last.erase(last.begin());
  }
  return last;
}

ChildProcess::ChildProcess(LaunchOptions launch)
    : log_(launch.log), kill_signal_(launch.kill_signal), has_a_keeper_(launch.confinement) {
  // Processes that a wrapper script leaves behind become our children, so that we can wait for
  // them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (launch.clock != nullptr) follower_ = launch.clock->add(launch.follows_as, launch);
  process::environment environment = boost::this_process::environment();
  if (launch.confinement) {
    environment.clear();
    for (const auto& [name, value] : inherited_variables(launch.confinement->inherited_variables))
      environment[name] = value;
  }
  for (const auto& [name, value] : launch.variables) environment[name] = value;
  const auto prepare = [&launch, idemsim = getpid(),
                        first_id = next_first_id()](auto& /*executor*/) {
    detach(launch);
    if (launch.confinement) become_a_keeper(*launch.confinement, idemsim, first_id);
  };
  std::error_code error;
  process::child child(
      process::exe = find_program(launch.command.front(), launch.folder),
      process::args = std::vector(launch.command.begin() + 1, launch.command.end()), environment,
      process::std_in = process::null, (process::std_out & process::std_err) = log_,
      process::extend::on_exec_setup = prepare, error);
  if (error) {
    throw InputError(
        fmt::format("{}: cannot be started: {}", launch.command.front(), error.message()));
  }
  group_ = child.id();
  if (follower_) follower_->root = group_;
  child.detach();
}

ChildProcess::~ChildProcess() {
  signal(kill_signal_);
  reap(0);
}

void ChildProcess::signal(int number) const {
  if (group_ == 0) return;
  if (!has_a_keeper_) {
    kill(-group_, number);
    return;
  }
  signal_descendants(group_, number);
  // The keeper also finds a process that was being started just now.
  if (number == SIGKILL) kill(group_, keeper_end_signal);
}

std::vector<pid_t> ChildProcess::descendants() const {
  return group_ == 0 ? std::vector<pid_t>() : ProcessTree().descendants_of(group_);
}

void ChildProcess::reap(int flags) {
  while (group_ != 0) {
    int status = 0;
    const pid_t ended = waitpid(-group_, &status, flags);
    if (ended == 0) return;
    if (ended == group_) status_ = status;
    if (ended < 0 && errno != EINTR) group_ = 0;
  }
  follower_.reset();
}

bool ChildProcess::running() {
  reap(WNOHANG);
  return group_ != 0;
}

void ChildProcess::fail_with_log(const std::string& what) const {
  const std::vector<std::string> last = last_messages_in(log_, 20);
  if (last.empty()) throw InputError(what);
  const auto latest_first = std::views::reverse(last);
  const auto error = std::ranges::find_if(latest_first, tells_of_an_error);
  const bool has_an_earlier_error = error != latest_first.end() && error != latest_first.begin();
  throw InputError(
      fmt::format("{}. The last message in its log is: {}{}", what, last.back(),
                  has_an_earlier_error ? ". The last error before that is: " + *error : ""));
}

}  // namespace idemsim::live

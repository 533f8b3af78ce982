#include "live/servers/child_process.hpp"

#include <fstream>
#include <utility>

#include <boost/version.hpp>
#include <fmt/format.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input_error.hpp"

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

// Runs between fork and exec. A change of user clears the parent-death signal, so that is set last.
void detach(const LaunchOptions& launch) {
  setpgid(0, 0);
  close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  if (!launch.folder.empty() && chdir(launch.folder.c_str()) != 0) _exit(126);
  if (launch.user && (setgroups(0, nullptr) != 0 || setgid(launch.user->group) != 0 ||
                      setuid(launch.user->id) != 0)) {
    _exit(126);
  }
  prctl(PR_SET_PDEATHSIG, launch.kill_signal);
}

}  // namespace

std::string find_program(const std::string& name) {
  if (name.find('/') == std::string::npos) return process::search_path(name).string();
  return access(name.c_str(), X_OK) == 0 ? name : "";
}

ChildProcess::ChildProcess(const LaunchOptions& launch)
    : log_(launch.log), kill_signal_(launch.kill_signal) {
  // Processes that a wrapper script leaves behind become our children, so that we can wait for
  // them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  process::environment environment = boost::this_process::environment();
  for (const auto& [name, value] : launch.variables) environment[name] = value;
  std::error_code error;
  process::child child(
      process::exe = find_program(launch.command.front()),
      process::args = std::vector(launch.command.begin() + 1, launch.command.end()), environment,
      process::std_in = process::null, (process::std_out & process::std_err) = log_,
      process::extend::on_exec_setup = [&launch](auto& /*executor*/) { detach(launch); }, error);
  if (error) {
    throw InputError(
        fmt::format("{}: cannot be started: {}", launch.command.front(), error.message()));
  }
  group_ = child.id();
  child.detach();
}

ChildProcess::~ChildProcess() {
  signal(kill_signal_);
  reap(0);
}

void ChildProcess::signal(int number) const {
  if (group_ != 0) kill(-group_, number);
}

void ChildProcess::reap(int flags) {
  while (group_ != 0) {
    int status = 0;
    const pid_t ended = waitpid(-group_, &status, flags);
    if (ended == 0) return;
    if (ended == group_) status_ = status;
    if (ended < 0 && errno != EINTR) group_ = 0;
  }
}

bool ChildProcess::running() {
  reap(WNOHANG);
  return group_ != 0;
}

void ChildProcess::fail_with_log(const std::string& what) const {
  std::ifstream log(log_);
  std::string last;
  for (std::string line; std::getline(log, line);) {
    const bool frame = line.starts_with('\t') || line.starts_with(' ');
    if (!line.empty() && !frame) last = line.substr(0, 400);
  }
  throw InputError(
      last.empty() ? what : fmt::format("{}. The last message in its log is: {}", what, last));
}

}  // namespace idemsim::live

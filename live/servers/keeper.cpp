#include "live/servers/keeper.hpp"

#include <array>
#include <cstring>
#include <string>

#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/servers/process_tree.hpp"
#include "live/servers/system_call_guard.hpp"

namespace idemsim::live {
namespace {

// A command that cannot be confined must not run. The message goes to the command's log.
void require_step(bool succeeded, const std::string& step) {
  if (succeeded) return;
  const std::string message = "idemsim could not isolate this command: " + step +
                              " failed: " + std::generic_category().message(errno) + "\n";
  [[maybe_unused]] const ssize_t ignored = ::write(STDERR_FILENO, message.data(), message.size());
  _exit(126);
}

pid_t fork_or_exit() {
  const pid_t child = fork();
  require_step(child >= 0, "fork");
  return child;
}

// Left alone, every instance would have the id 2 and the same host name. A service that builds a
// lock's owner from those would then behave as it does nowhere else.
bool set_next_process_id(pid_t id) {
  const std::string last = std::to_string(id - 1);
  const int file = open("/proc/sys/kernel/ns_last_pid", O_WRONLY | O_CLOEXEC);
  const bool written = file >= 0 && ::write(file, last.data(), last.size()) > 0;
  close(file);
  return written;
}

// Process 1 of the new PID namespace calls this. No mount reaches the rest of the machine.
bool set_up_namespaces(pid_t first_id) {
  return unshare(CLONE_NEWNS) == 0 &&
         mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0 &&
         mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr) == 0 &&
         set_next_process_id(first_id);
}

// One file descriptor, in a message between two processes.
struct DescriptorMessage {
  DescriptorMessage() {
    header.msg_iov = &payload;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  char byte = 0;
  iovec payload{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

bool send_descriptor(int channel, int descriptor) {
  DescriptorMessage message;
  cmsghdr* rights = CMSG_FIRSTHDR(&message.header);
  rights->cmsg_len = CMSG_LEN(sizeof descriptor);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
  return sendmsg(channel, &message.header, 0) == 1;
}

// Returns -1 if the other process closes the channel without sending one.
int receive_descriptor(int channel) {
  DescriptorMessage message;
  int descriptor = -1;
  if (recvmsg(channel, &message.header, 0) != 1) return descriptor;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&message.header))
    std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
  return descriptor;
}

class Keeper {
 public:
  // The keeper never calls exec, so it closes idemsim's sockets itself. Otherwise a connection that
  // a proxy resets would stay open.
  Keeper(pid_t child, const Confinement& confinement, int listener)
      : child_(child), guard_(confinement, only_descriptor(listener)) {}

  [[noreturn]] void run() {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, keeper_end_signal);
    std::array events{pollfd{signalfd(-1, &wanted, 0), POLLIN, 0},
                      pollfd{guard_.listener(), POLLIN, 0}};
    auto& [signals, calls] = events;
    while (reap_children()) {
      if (child_has_exited_ && kill(-child_, 0) != 0) is_ending_ = true;
      if (is_ending_) signal_descendants(getpid(), SIGKILL);
      poll(events.data(), events.size(), is_ending_ || child_has_exited_ ? 50 : -1);
      signalfd_siginfo signal{};
      if (signals.revents != 0 && read(signals.fd, &signal, sizeof signal) > 0)
        is_ending_ = is_ending_ || signal.ssi_signo == keeper_end_signal;
      if ((calls.revents & POLLIN) != 0) guard_.answer_one_call();
      if ((calls.revents & POLLHUP) != 0) calls.fd = -1;
    }
    _exit(exit_code_);
  }

 private:
  static int only_descriptor(int kept) {
    constexpr int first_free = STDERR_FILENO + 1;
    if (kept >= 0) kept = dup2(kept, first_free);
    close_range(kept < 0 ? first_free : first_free + 1, ~0U, 0);
    return kept;
  }

  // Returns false once no child is left.
  bool reap_children() {
    for (;;) {
      int status = 0;
      const pid_t ended = waitpid(-1, &status, WNOHANG);
      if (ended <= 0) return ended == 0;
      if (ended != child_) continue;
      child_has_exited_ = true;
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
  }

  pid_t child_;
  SystemCallGuard guard_;
  bool child_has_exited_ = false;
  bool is_ending_ = false;
  int exit_code_ = 0;
};

// Returns in process 1 of a new namespace. When that process dies, Linux kills all the others.
void enter_namespaces(const Confinement& confinement, pid_t first_id) {
  require_step(unshare(CLONE_NEWPID) == 0, "creating a PID namespace");
  if (const pid_t child = fork_or_exit()) Keeper(child, confinement, -1).run();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  require_step(set_up_namespaces(first_id), "mounting /proc");
  // Without this no host name resolves, which leaves the command as isolated as it is with it.
  if (!confinement.resolver_file.empty())
    mount(confinement.resolver_file.c_str(), "/etc/resolv.conf", nullptr, MS_BIND, nullptr);
}

}  // namespace

void become_a_keeper(const Confinement& confinement, pid_t idemsim, pid_t first_id) noexcept {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  prctl(PR_SET_NAME, keeper_name);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, keeper_end_signal);
  if (getppid() != idemsim) _exit(126);
  if (confinement.hides_other_processes) enter_namespaces(confinement, first_id);

  std::array<int, 2> channel{};
  require_step(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) == 0,
               "socketpair");
  if (const pid_t child = fork_or_exit()) {
    close(channel[1]);
    Keeper(child, confinement, receive_descriptor(channel[0])).run();
  }

  setpgid(0, 0);
  // With these, root could leave the namespaces or read the keeper's copy of the environment. Any
  // other user loses them at exec.
  if (confinement.has_a_private_network) {
    for (const int capability : {CAP_SYS_ADMIN, CAP_SYS_PTRACE, CAP_PERFMON, CAP_NET_ADMIN})
      prctl(PR_CAPBSET_DROP, capability);
  }
  const std::optional<int> listener = install_system_call_filter(confinement);
  require_step(listener.has_value(), "installing a seccomp filter");
  require_step(*listener < 0 || send_descriptor(channel[1], *listener), "sendmsg");
  close(channel[1]);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

bool can_hide_other_processes() {
  return succeeds_in_a_child([] {
    return unshare(CLONE_NEWPID) == 0 && succeeds_in_a_child([] { return set_up_namespaces(2); });
  });
}

}  // namespace idemsim::live

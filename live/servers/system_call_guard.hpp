// A network namespace does not cover the Unix sockets in the file system, such as Docker's or a
// local PostgreSQL's. So a seccomp filter holds each `connect` of a user's command, until its
// keeper has looked at the address. This guards against a forgotten setting, and not against a
// command that sets out to escape.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include <linux/seccomp.h>

#include "live/servers/confinement.hpp"

namespace idemsim::live {

/// Applies to the calling process and all that it starts. Returns the descriptor on which a
/// SystemCallGuard gets the calls that are held, or -1 if none will be. Returns nothing if Linux
/// cannot guard the Unix sockets here, and `confinement` asks for that.
std::optional<int> install_system_call_filter(const Confinement& confinement);

class SystemCallGuard {
 public:
  SystemCallGuard(const Confinement& confinement, int listener)
      : confinement_(confinement), listener_(listener) {}

  int listener() const { return listener_; }
  /// Lets the next held call go on, or makes it fail.
  void answer_one_call();

 private:
  /// These return 0, or the error that the call is to fail with.
  int check_connect(const seccomp_notif& call);
  int check_unix_socket(const std::string& name);
  void note_bind(const seccomp_notif& call);
  void note_file(const seccomp_notif& call);
  void log_once(const std::filesystem::path& log, const std::string& entry);

  const Confinement& confinement_;
  int listener_;
  /// What the command listens on. An abstract socket's name begins with @.
  std::set<std::string> own_sockets_;
  std::set<std::uint16_t> own_ports_;
  std::set<std::string> logged_;
};

}  // namespace idemsim::live

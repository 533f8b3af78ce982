// A seccomp filter holds each `connect` and `bind` of a user's command, until its keeper has looked
// at the address. The keeper forwards a TCP connection to one of idemsim's proxies. It refuses one
// to a Unix socket in the file system, such as Docker's or a local PostgreSQL's, which a network
// namespace does not cover. This guards against a forgotten setting, and not against a command that
// sets out to escape.
#pragma once

#include <cstdint>
#include <map>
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
  /// What a held call is to return, with an error as a negative errno. If it is empty, Linux makes
  /// the call.
  using Answer = std::optional<int>;
  Answer on_connect(const seccomp_notif& call);
  Answer on_connect_to_a_unix_socket(const std::string& name);
  Answer on_bind(const seccomp_notif& call);
  Answer on_file(const seccomp_notif& call);
  void log_once(const std::filesystem::path& log, const std::string& entry);

  const Confinement& confinement_;
  int listener_;
  /// What the command listens on. An abstract socket's name begins with @.
  std::set<std::string> own_sockets_;
  /// For each port that it has asked for, the one that it has.
  std::map<std::uint16_t, std::uint16_t> own_ports_;
  std::set<std::string> logged_;
};

}  // namespace idemsim::live

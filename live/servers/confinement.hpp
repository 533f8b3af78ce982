// What a user's command is kept from. `Isolation` decides it, and `ChildProcess` applies it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "live/servers/address_book.hpp"

namespace idemsim::live {

/// A file that the command gets when it reads another. Nothing is written or mounted in that one's
/// place, so nothing is left behind.
struct SubstituteFile {
  /// How the other's absolute path ends.
  std::string ending;
  std::filesystem::path file;
  /// The other need not exist, so the command is also told of this one when it looks for it.
  bool may_be_missing = false;
};

struct Confinement {
  /// The variables of idemsim's environment that the command gets beyond the usual ones. A name may
  /// hold a *.
  std::vector<std::string> inherited_variables;
  /// The command gets PID and mount namespaces of its own, and so sees no other process.
  bool hides_other_processes = false;
  /// The command may connect only to the Unix sockets that it has created itself.
  bool guards_unix_sockets = false;
  /// The command is in idemsim's own network, where every other address is unreachable.
  bool has_a_private_network = false;
  /// If set, the command sees this file as /etc/resolv.conf.
  std::filesystem::path resolver_file;
  /// Set in a private network.
  std::optional<AddressBook> address_book;
  /// If set, the command's TCP connections follow the forwards of this name in `address_book`, and
  /// it may listen on a port on which another command listens too.
  std::string instance;
  /// Gets a line for each address and Unix socket that the command could not reach.
  std::filesystem::path blocked_log;
  std::vector<SubstituteFile> substitutes;
  /// If set, this gets an entry for each file that the command uses. See `FileUse`.
  std::filesystem::path file_log;
  /// If set, the file of the SharedClock that a Go program is to follow.
  std::filesystem::path clock_file;
  /// The files in this folder are idemsim's own, and get no entry.
  std::filesystem::path workspace;
};

/// An entry of the file log is one of these letters, an absolute path, and a NUL.
enum class FileUse : char {
  /// The command has read the file, or has looked for it.
  read = 'r',
  written = 'w',
  /// The command has used files that could not be seen. The entry has no path.
  unknown = '?'
};

}  // namespace idemsim::live

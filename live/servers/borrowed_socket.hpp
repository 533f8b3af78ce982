// A socket of another process, which a keeper binds or connects in that process's place.
#pragma once

#include <cstdint>

#include <sys/types.h>

namespace idemsim::live {

class BorrowedSocket {
 public:
  BorrowedSocket(pid_t thread, int descriptor);
  BorrowedSocket(const BorrowedSocket&) = delete;
  BorrowedSocket& operator=(const BorrowedSocket&) = delete;
  ~BorrowedSocket();

  /// False if Linux does not lend it, as in a container without the capability SYS_PTRACE.
  bool is_available() const { return socket_ >= 0; }
  bool is_tcp() const;

  /// Binds it to a free port unless it has one, and returns its port. That is 0 after an error.
  std::uint16_t take_a_port() const;
  /// Connects it to a port on the loopback. Returns 0, or what `connect` has set errno to.
  int connect_to(std::uint16_t server_port) const;

 private:
  int option(int name) const;
  std::uint16_t port() const;

  int socket_ = -1;
};

}  // namespace idemsim::live

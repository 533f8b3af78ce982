#include "live/servers/port.hpp"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/input_error.hpp"

namespace idemsim::live {
namespace {

sockaddr_in local_address(std::uint16_t port) {
  return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Port::Port() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address = local_address(0);
  socklen_t size = sizeof address;
  auto* plain = reinterpret_cast<sockaddr*>(&address);
  const int yes = 1;
  if (socket_ < 0 || bind(socket_, plain, size) != 0 || getsockname(socket_, plain, &size) != 0 ||
      setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0) {
    close(socket_);
    throw InputError("could not reserve a TCP port on 127.0.0.1");
  }
  number_ = ntohs(address.sin_port);
}

Port::~Port() { close(socket_); }

bool Port::is_listened_on() const {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return false;
  const sockaddr_in address = local_address(number_);
  const bool on_reply_from_server =
      connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  close(probe);
  return on_reply_from_server;
}

}  // namespace idemsim::live

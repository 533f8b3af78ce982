#include "live/servers/borrowed_socket.hpp"

#include <cerrno>
#include <fstream>
#include <string>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace idemsim::live {
namespace {

pid_t process_of_thread(pid_t thread) {
  std::ifstream status("/proc/" + std::to_string(thread) + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("Tgid:")) return std::stoi(line.substr(line.find(':') + 1));
  }
  return thread;
}

// `call` is bind or connect. An IPv6 socket gets the IPv4 address in its mapped form.
int call_with_address(int (*call)(int, const sockaddr*, socklen_t), int socket, int family,
                      std::uint32_t host, std::uint16_t port) {
  const sockaddr_in four{AF_INET, htons(port), {htonl(host)}};
  if (family == AF_INET) return call(socket, reinterpret_cast<const sockaddr*>(&four), sizeof four);
  sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  if (host != INADDR_ANY) {
    six.sin6_addr.s6_addr32[2] = htonl(0xffff);
    six.sin6_addr.s6_addr32[3] = htonl(host);
  }
  const int no = 0;
  setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no);
  return call(socket, reinterpret_cast<const sockaddr*>(&six), sizeof six);
}

}  // namespace

BorrowedSocket::BorrowedSocket(pid_t thread, int descriptor) {
  const auto owner = static_cast<int>(syscall(SYS_pidfd_open, process_of_thread(thread), 0));
  if (owner < 0) return;
  socket_ = static_cast<int>(syscall(SYS_pidfd_getfd, owner, descriptor, 0));
  close(owner);
}

BorrowedSocket::~BorrowedSocket() {
  if (is_available()) close(socket_);
}

int BorrowedSocket::option(int name) const {
  int value = -1;
  socklen_t size = sizeof value;
  getsockopt(socket_, SOL_SOCKET, name, &value, &size);
  return value;
}

bool BorrowedSocket::is_tcp() const { return option(SO_TYPE) == SOCK_STREAM; }

// The port is in the same place in the addresses of both families.
std::uint16_t BorrowedSocket::port() const {
  sockaddr_in6 address{};
  socklen_t size = sizeof address;
  getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

std::uint16_t BorrowedSocket::take_a_port() const {
  if (port() == 0) call_with_address(::bind, socket_, option(SO_DOMAIN), INADDR_ANY, 0);
  return port();
}

// A signal can make the process repeat a call that has been made for it already.
int BorrowedSocket::connect_to(std::uint16_t server_port) const {
  if (call_with_address(::connect, socket_, option(SO_DOMAIN), INADDR_LOOPBACK, server_port) == 0)
    return 0;
  if (errno == EISCONN) return 0;
  return errno == EALREADY ? EINPROGRESS : errno;
}

}  // namespace idemsim::live

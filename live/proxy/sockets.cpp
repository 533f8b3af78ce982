#include "live/proxy/sockets.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

namespace idemsim::live {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

asio::ip::tcp::endpoint loopback(std::uint16_t port) {
  return {asio::ip::address_v4::loopback(), port};
}

void disable_nagle(Socket& socket) {
  error_code ignored;
  ignored = socket.set_option(asio::ip::tcp::no_delay(true), ignored);
}

}  // namespace

void spawn(asio::io_context& io, Awaitable<> work) {
  asio::co_spawn(io, std::move(work), [](const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
  });
}

Awaitable<> sleep(Duration duration) {
  asio::steady_timer timer(co_await asio::this_coro::executor, duration);
  co_await timer.async_wait(asio::use_awaitable);
}

Awaitable<bool> connect(Socket& socket, std::uint16_t port) {
  error_code error;
  const auto address = loopback(port);
  co_await socket.async_connect(address, asio::redirect_error(asio::use_awaitable, error));
  disable_nagle(socket);
  co_return !error;
}

Awaitable<bool> read_more(Socket& socket, std::string& buffer) {
  error_code error;
  std::string more(16'384, '\0');
  const std::size_t size = co_await socket.async_read_some(
      asio::buffer(more), asio::redirect_error(asio::use_awaitable, error));
  buffer.append(more, 0, size);
  co_return !error;
}

Awaitable<bool> write(Socket& socket, std::string bytes) {
  error_code error;
  co_await asio::async_write(socket, asio::buffer(bytes),
                             asio::redirect_error(asio::use_awaitable, error));
  // After a failed write, Asio makes the next one wait for an event that may never come.
  if (error) reset(socket);
  co_return !error;
}

void reset(Socket& socket) {
  error_code ignored;
  ignored = socket.set_option(Socket::linger(true, 0), ignored);
  ignored = socket.close(ignored);
}

bool peer_has_closed(Socket& socket) {
  pollfd watched{socket.native_handle(), POLLRDHUP, 0};
  return !socket.is_open() || poll(&watched, 1, 0) > 0;
}

std::uint16_t port_of_peer(const Socket& socket) {
  error_code is_closed;
  return socket.remote_endpoint(is_closed).port();
}

std::string peek(Socket& socket) {
  std::string bytes(512, '\0');
  const ssize_t size =
      recv(socket.native_handle(), bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT);
  bytes.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return bytes;
}

// It is a record of type 22 and version 3.1 or later. The size of a MongoDB message can have the
// same first two bytes.
bool is_a_tls_handshake(std::string_view first_bytes) {
  return first_bytes.starts_with("\x16\x03") && first_bytes.size() > 2 && first_bytes[2] != 0;
}

void Listener::listen(bool wanted) {
  if (wanted == acceptor_.is_open()) return;
  if (!wanted) return acceptor_.close();
  acceptor_ = asio::ip::tcp::acceptor(acceptor_.get_executor(), loopback(port.number()));
  accept();
}

void Listener::accept() {
  acceptor_.async_accept([this](error_code error, Socket socket) {
    if (error == asio::error::operation_aborted || !acceptor_.is_open()) return;
    disable_nagle(socket);
    if (!error) serve_(std::move(socket));
    accept();
  });
}

}  // namespace idemsim::live

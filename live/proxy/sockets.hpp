// Socket operations for the proxies and the gateway. They all run on one thread.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "idemsim/time.hpp"
#include "live/servers/port.hpp"

namespace idemsim::live {

using Socket = boost::asio::ip::tcp::socket;
template <class Value = void>
using Awaitable = boost::asio::awaitable<Value>;

/// Starts a coroutine. An exception that it throws is rethrown by the io_context's `run`.
void spawn(boost::asio::io_context& io, Awaitable<> work);
Awaitable<> sleep(Duration duration);

/// Each of these returns false once the connection is closed.
Awaitable<bool> connect(Socket& socket, std::uint16_t port);
Awaitable<bool> read_more(Socket& socket, std::string& buffer);
Awaitable<bool> write(Socket& socket, std::string bytes);

/// Closes the socket so that the peer gets a TCP reset.
void reset(Socket& socket);
bool peer_has_closed(Socket& socket);
/// The port that a connection comes from, or 0 once it is closed.
std::uint16_t port_of_peer(const Socket& socket);
/// The first bytes that have arrived. The next read still gets them.
std::string peek(Socket& socket);
bool is_a_tls_handshake(std::string_view first_bytes);

/// Accepts connections on a loopback port. After listen(false) the port refuses them.
class Listener {
 public:
  Listener(boost::asio::io_context& io, std::function<void(Socket)> serve)
      : acceptor_(io), serve_(std::move(serve)) {
    listen(true);
  }

  void listen(bool wanted);

  const Port port;

 private:
  void accept();

  boost::asio::ip::tcp::acceptor acceptor_;
  std::function<void(Socket)> serve_;
};

}  // namespace idemsim::live

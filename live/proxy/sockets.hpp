// What the proxies and the gateway do with a socket. All of it runs on one thread.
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

/// An exception in it comes out of the context's `run`.
void spawn(boost::asio::io_context& io, Awaitable<> work);
Awaitable<> sleep(Duration duration);

/// Each of these is false once the connection is gone.
Awaitable<bool> connect(Socket& socket, std::uint16_t port);
Awaitable<bool> read_more(Socket& socket, std::string& buffer);
Awaitable<bool> write(Socket& socket, std::string bytes);

/// Closes it so that the peer gets a reset.
void reset(Socket& socket);
bool peer_has_closed(Socket& socket);

/// While it does not listen, its port refuses connections.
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

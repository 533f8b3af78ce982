#include "live/proxy/client_stream.hpp"

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include "live/servers/certificate_authority.hpp"

namespace idemsim::live {

namespace ssl = boost::asio::ssl;

namespace {

// "[::1]:443" gives "::1".
std::string host_in(const std::string& address) {
  if (address.empty()) return "localhost";
  const std::string host = address.substr(0, address.rfind(':'));
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

struct ClientStream::Tls {
  Tls(Socket& plain, CertificateAuthority& issuer, std::string dialled)
      : authority(issuer), host(std::move(dialled)), stream(plain, context) {
    SSL_set_cert_cb(stream.native_handle(), choose_a_certificate, this);
  }

  static int choose_a_certificate(SSL* connection, void* self) {
    const Tls& tls = *static_cast<Tls*>(self);
    const char* named = SSL_get_servername(connection, TLSEXT_NAMETYPE_host_name);
    return tls.authority.certify(connection, named != nullptr ? named : tls.host) ? 1 : 0;
  }

  CertificateAuthority& authority;
  std::string host;
  ssl::context context{ssl::context::tls_server};
  ssl::stream<Socket&> stream;
};

ClientStream::ClientStream(Socket connected) : socket(std::move(connected)) {}
ClientStream::~ClientStream() = default;

Awaitable<bool> ClientStream::accept_tls(CertificateAuthority& authority, std::string address,
                                         std::string received) {
  tls_ = std::make_unique<Tls>(socket, authority, host_in(address));
  boost::system::error_code error;
  co_await tls_->stream.async_handshake(
      ssl::stream_base::server, boost::asio::buffer(received),
      boost::asio::redirect_error(boost::asio::use_awaitable, error));
  co_return !error;
}

Awaitable<bool> ClientStream::read_more(std::string& buffer) {
  if (!tls_) co_return co_await live::read_more(socket, buffer);
  boost::system::error_code error;
  std::string more(16'384, '\0');
  const std::size_t size = co_await tls_->stream.async_read_some(
      boost::asio::buffer(more), boost::asio::redirect_error(boost::asio::use_awaitable, error));
  buffer.append(more, 0, size);
  co_return !error;
}

Awaitable<bool> ClientStream::write(std::string bytes) {
  if (!tls_) co_return co_await live::write(socket, std::move(bytes));
  if (bytes.empty()) co_return true;
  boost::system::error_code error;
  co_await boost::asio::async_write(tls_->stream, boost::asio::buffer(bytes),
                                    boost::asio::redirect_error(boost::asio::use_awaitable, error));
  if (error) reset(socket);
  co_return !error;
}

}  // namespace idemsim::live

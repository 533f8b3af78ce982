// A proxy's connection to the service, which may turn to TLS at any point.
#pragma once

#include <memory>

#include "live/proxy/sockets.hpp"

namespace idemsim::live {

class CertificateAuthority;

class ClientStream {
 public:
  explicit ClientStream(Socket connected);
  ClientStream(const ClientStream&) = delete;
  ClientStream& operator=(const ClientStream&) = delete;
  ~ClientStream();

  /// `received` is what has been read of the handshake. The certificate is for the host of
  /// `address`, unless the client names another. Each of these three returns false once the
  /// connection is closed.
  Awaitable<bool> accept_tls(CertificateAuthority& authority, std::string address,
                             std::string received);
  Awaitable<bool> read_more(std::string& buffer);
  Awaitable<bool> write(std::string bytes);

  bool has_begun_tls() const { return tls_ != nullptr; }

  Socket socket;

 private:
  struct Tls;
  std::unique_ptr<Tls> tls_;
};

}  // namespace idemsim::live

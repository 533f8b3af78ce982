// A certificate authority for one run, so that the proxies can answer TLS for any host. Its key is
// never written to a file, and only the isolated instances trust it.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include <openssl/types.h>

#include "live/servers/child_process.hpp"

namespace idemsim::live {

class CertificateAuthority {
 public:
  CertificateAuthority();

  /// Presents a certificate for `host`, which is a name or an IP address, on this connection.
  bool certify(SSL* connection, const std::string& host);

  /// Writes the authority's certificate into `folder`, in the forms that the runtimes read.
  void write_trust_stores(const std::filesystem::path& folder);
  /// Makes the command trust this authority, in place of the public ones.
  void make_trusted_by(LaunchOptions& launch) const;

 private:
  using Certificate = std::unique_ptr<X509, void (*)(X509*)>;
  using Key = std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)>;

  /// An empty `host` gives the authority's own.
  Certificate issue(const std::string& host) const;

  Key own_key_;
  Key key_of_hosts_;
  std::map<std::string, Certificate> certificates_;
  std::filesystem::path pem_file_;
  std::filesystem::path java_trust_store_;
};

}  // namespace idemsim::live

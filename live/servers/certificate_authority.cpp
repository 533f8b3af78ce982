#include "live/servers/certificate_authority.hpp"

#include <boost/asio/ip/address.hpp>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/input_error.hpp"
#include "live/servers/installation.hpp"

namespace idemsim::live {
namespace {

std::string alternative_names_of(const std::string& host) {
  if (host == "localhost") return "DNS:localhost,IP:127.0.0.1,IP:::1";
  boost::system::error_code is_a_name;
  const auto address = boost::asio::ip::make_address(host, is_a_name);
  return is_a_name ? "DNS:" + host : "IP:" + address.to_string();
}

EVP_PKEY* new_key() { return EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"); }

}  // namespace

CertificateAuthority::CertificateAuthority()
    : own_key_(new_key(), EVP_PKEY_free), key_of_hosts_(new_key(), EVP_PKEY_free) {
  if (!certificates_.emplace("", issue("")).first->second)
    throw InputError("OpenSSL could not make the certificate that the service is to trust");
}

// Python 3.13 refuses a certificate without the key identifiers and the key usage.
CertificateAuthority::Certificate CertificateAuthority::issue(const std::string& host) const {
  constexpr int years = 50;
  Certificate made(X509_new(), X509_free);
  X509* certificate = made.get();
  X509* issuer = host.empty() ? certificate : certificates_.at("").get();
  const std::string name = host.empty() ? "idemsim's authority for one run" : host.substr(0, 64);
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), certificates_.size() + 1);
  X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr);
  X509_time_adj_ex(X509_getm_notAfter(certificate), years * 365, 0, nullptr);
  X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
                             reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer));
  X509_set_pubkey(certificate, (host.empty() ? own_key_ : key_of_hosts_).get());

  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  const auto add = [&](int kind, const std::string& value) {
    const std::unique_ptr<X509_EXTENSION, void (*)(X509_EXTENSION*)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  };
  const bool is_whole = add(NID_subject_key_identifier, "hash") &&
                        (host.empty() ? add(NID_basic_constraints, "critical,CA:TRUE") &&
                                            add(NID_key_usage, "critical,keyCertSign")
                                      : add(NID_authority_key_identifier, "keyid") &&
                                            add(NID_key_usage, "critical,digitalSignature") &&
                                            add(NID_ext_key_usage, "serverAuth") &&
                                            add(NID_subject_alt_name, alternative_names_of(host)));
  if (!is_whole || X509_sign(certificate, own_key_.get(), EVP_sha256()) == 0) made.reset();
  return made;
}

bool CertificateAuthority::certify(SSL* connection, const std::string& host) {
  if (!certificates_.contains(host)) certificates_.emplace(host, issue(host));
  X509* certificate = certificates_.at(host).get();
  return certificate != nullptr && SSL_use_certificate(connection, certificate) == 1 &&
         SSL_use_PrivateKey(connection, key_of_hosts_.get()) == 1;
}

// Every JVM reads a JKS file without its password, whichever type it expects.
void CertificateAuthority::write_trust_stores(const std::filesystem::path& folder) {
  pem_file_ = folder / "authority.pem";
  java_trust_store_ = folder / "authority.jks";
  BIO* file = BIO_new_file(pem_file_.c_str(), "w");
  PEM_write_bio_X509(file, certificates_.at("").get());
  BIO_free(file);
  output_of({.command = {std::filesystem::canonical(java_program()).replace_filename("keytool"),
                         "-J-XX:TieredStopAtLevel=1", "-importcert", "-noprompt", "-storetype",
                         "JKS", "-storepass", "changeit", "-file", pem_file_.filename(),
                         "-keystore", java_trust_store_.filename()},
             .log = folder / "keytool.log",
             .folder = folder},
            "Java's keytool");
}

// Node has its authorities built in, and OpenSSL may look each up in a folder, so they need a
// variable. Python's certifi and Stripe's package bring a bundle of their own.
void CertificateAuthority::make_trusted_by(LaunchOptions& launch) const {
  for (const char* name : {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"})
    launch.variables[name] = pem_file_;
  std::vector<SubstituteFile>& substitutes = launch.confinement->substitutes;
  for (const char* bundle : {"/ca-certificates.crt", "/ca-bundle.crt", "/cacert.pem"})
    substitutes.push_back({bundle, pem_file_});
  substitutes.push_back({"/cacerts", java_trust_store_});
}

}  // namespace idemsim::live

// The login to MySQL. Whatever user and password the service has, the server sees root, which has
// no password. The proxy, and not the server, offers TLS.
#pragma once

#include <cstdint>
#include <string>

namespace idemsim::live {

class MysqlLogin {
 public:
  bool is_over() const { return is_over_; }
  /// The database that the service has asked for, if any.
  const std::string& database() const { return database_; }

  /// Whether this packet of the client only asks for TLS.
  bool takes_as_a_request_for_tls(std::string_view packet);
  /// Each returns the packet that the other side is to get.
  std::string from_client(std::string_view packet);
  std::string from_server(std::string_view packet, bool offers_tls);
  /// For a COM_CHANGE_USER, which some pools send to reset a connection.
  std::string change_user(std::string_view packet);

 private:
  std::string adapted_greeting(std::string payload, bool offers_tls);

  std::string plugin_;
  std::string database_;
  /// The server has not seen the request for TLS, and so numbers the packets one lower.
  std::uint8_t packets_held_back_ = 0;
  bool has_greeted_ = false;
  bool has_responded_ = false;
  bool is_over_ = false;
};

}  // namespace idemsim::live

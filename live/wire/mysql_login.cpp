#include "live/wire/mysql_login.hpp"

#include "live/wire/mysql_messages.hpp"

namespace idemsim::live {
namespace {

constexpr std::uint32_t client_connect_with_db = 1U << 3U;
constexpr std::uint32_t client_ssl = 1U << 11U;
constexpr std::uint32_t client_plugin_auth = 1U << 19U;
constexpr std::uint32_t client_connect_attributes = 1U << 20U;
constexpr std::uint32_t client_long_auth_data = 1U << 21U;
// COMPRESS, LOCAL_FILES, DEPRECATE_EOF, OPTIONAL_RESULTSET_METADATA, ZSTD_COMPRESSION_ALGORITHM and
// QUERY_ATTRIBUTES. A driver does without each if the server lacks it.
constexpr std::uint32_t capabilities_turned_off =
    (1U << 5U) | (1U << 7U) | (1U << 24U) | (1U << 25U) | (1U << 26U) | (1U << 27U) | client_ssl;
/// The capabilities, the largest packet, the character set and a filler.
constexpr std::size_t fixed_part_of_a_response = 32;

std::string root_without_a_password() { return {"root\0\0", 6}; }

}  // namespace

bool MysqlLogin::takes_as_a_request_for_tls(std::string_view packet) {
  if (has_responded_ || packet.size() != mysql_header_size + fixed_part_of_a_response) return false;
  packets_held_back_ = 1;
  return true;
}

std::string MysqlLogin::from_client(std::string_view packet) {
  // Go's driver sends COM_QUIT when it has waited too long for the greeting.
  if (!has_responded_ && packet.size() < mysql_header_size + fixed_part_of_a_response)
    return std::string(packet);
  const auto sequence = static_cast<std::uint8_t>(packet[3] - packets_held_back_);
  // This is the answer to the server's request for another plugin.
  if (std::exchange(has_responded_, true)) return mysql_packet(sequence, "");

  Reader in(packet.substr(mysql_header_size));
  const auto asked = in.little_endian<std::uint32_t>();
  std::string response = little_endian_bytes_of(
      (asked & ~capabilities_turned_off & ~client_connect_attributes) | client_plugin_auth);
  response += in.take(5);
  response.resize(fixed_part_of_a_response);
  in.take(23);
  in.c_string();  // The user.
  (asked & client_long_auth_data) != 0 ? mysql_string(in) : in.take(in.number<std::uint8_t>());
  response += root_without_a_password();
  if ((asked & client_connect_with_db) != 0) {
    database_ = in.left() > 0 ? in.c_string() : "";
    response += database_ + '\0';
  }
  return mysql_packet(sequence, response + plugin_ + '\0');
}

std::string MysqlLogin::from_server(std::string_view packet, bool offers_tls) {
  const std::string payload(packet.substr(mysql_header_size));
  if (!std::exchange(has_greeted_, true) && !payload.starts_with('\xff'))
    return mysql_packet(0, adapted_greeting(payload, offers_tls));
  const auto sequence = static_cast<std::uint8_t>(packet[3] + packets_held_back_);
  // After an error the server closes the connection. If that was its own timeout, during an outage,
  // the client may still answer the greeting.
  is_over_ = payload.starts_with('\0');
  if (is_over_) packets_held_back_ = 0;
  return mysql_packet(sequence, payload);
}

// The two halves of the capabilities lie apart, and MariaDB has more of its own in the filler.
std::string MysqlLogin::adapted_greeting(std::string payload, bool offers_tls) {
  Reader in(payload);
  in.c_string();  // The versions of the protocol and of the server.
  in.take(13);    // The connection's id, and the start of the salt.
  const std::size_t lower_half = payload.size() - in.left();
  std::uint32_t offered = in.little_endian<std::uint16_t>();
  in.take(3);  // The character set and the status.
  offered |= std::uint32_t{in.little_endian<std::uint16_t>()} << 16U;
  in.take(24);  // The salt's length, the filler, and the rest of the salt.
  plugin_ = in.c_string();

  const std::string kept =
      little_endian_bytes_of((offered & ~capabilities_turned_off) | (offers_tls ? client_ssl : 0));
  payload.replace(lower_half, 2, kept, 0, 2);
  payload.replace(lower_half + 5, 2, kept, 2, 2);
  payload.replace(lower_half + 8, 10, 10, '\0');
  return payload;
}

std::string MysqlLogin::change_user(std::string_view packet) {
  Reader in(packet.substr(mysql_header_size));
  const std::string command(in.take(1));
  in.c_string();  // The user.
  in.take(in.number<std::uint8_t>());
  database_ = in.c_string();
  is_over_ = false;
  const std::string character_set(in.take(2));
  return mysql_packet(
      0, command + root_without_a_password() + database_ + '\0' + character_set + plugin_ + '\0');
}

}  // namespace idemsim::live

// The packets of MySQL's client/server protocol 4.1, which MariaDB speaks too
// (https://dev.mysql.com/doc/dev/mysql-server/latest/PAGE_PROTOCOL.html). The login turns off the
// capabilities that would change their layout.
#pragma once

#include <map>
#include <optional>

#include "live/wire/fields.hpp"
#include "live/wire/sql_protocol.hpp"

namespace idemsim::live {

enum class MysqlCommand : std::uint8_t {
  quit = 1,
  init_db = 2,
  query = 3,
  field_list = 4,
  ping = 14,
  change_user = 17,
  prepare = 22,
  execute = 23,
  send_long_data = 24,
  close = 25,
  fetch = 28,
};

inline constexpr std::size_t mysql_header_size = 4;

/// Zero if the first packet is incomplete.
std::size_t mysql_packet_size(std::string_view bytes);
std::string mysql_packet(std::uint8_t sequence, const std::string& payload);
/// A string that follows its length, which takes 1, 3, 4 or 9 bytes.
std::string_view mysql_string(Reader& in);

struct MysqlStatement {
  std::string sql;
  std::size_t parameters = 0;
  /// A client sends them only when they change.
  std::vector<std::uint8_t> types;
  /// The values that were sent ahead of the next execution, by their positions.
  std::map<std::size_t, std::string> long_data;
};

/// `in` is after the statement's id in a COM_STMT_EXECUTE.
Parameters read_mysql_parameters(Reader& in, MysqlStatement& statement);

/// What one statement has done.
struct MysqlResult {
  /// Those that it has returned or changed.
  std::uint64_t rows = 0;
  Clues values;
};

struct MysqlReply {
  /// Zero if the reply is incomplete.
  std::size_t size = 0;
  std::vector<MysqlResult> results;
  /// An error ends a reply, and comes with no status.
  std::uint16_t error_code = 0;
  std::string error;
  std::optional<bool> is_in_a_transaction;
};

MysqlReply read_mysql_reply(MysqlCommand command, std::string_view bytes);

}  // namespace idemsim::live

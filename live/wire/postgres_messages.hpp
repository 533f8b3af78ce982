// The messages of PostgreSQL's protocol 3, as far as the proxy must understand them.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "live/traffic/traffic_observer.hpp"
#include "live/wire/fields.hpp"
#include "live/wire/sql_protocol.hpp"

namespace idemsim::live {

struct PostgresMessage {
  char type;
  std::string_view body;
};

/// Calls `visit` on each whole message until it returns true, and returns where that one ends.
template <class Visit>
std::size_t visit_messages(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0; at + 5 <= bytes.size();) {
    const std::size_t end =
        at + 1 + std::max(Reader(bytes.substr(at + 1)).number<std::uint32_t>(), 4U);
    if (end > bytes.size()) break;
    if (visit(PostgresMessage{bytes[at], bytes.substr(at + 5, end - at - 5)})) return end;
    at = end;
  }
  return 0;
}

inline std::string postgres_message(char type, const std::string& body) {
  return type + bytes_of(static_cast<std::int32_t>(body.size() + 4)) + body;
}

/// What a Parse message gave. A type is 0, or missing, if the client left it to the server.
struct PreparedStatement {
  std::string sql;
  std::vector<std::uint32_t> types;
};

/// `in` is at the format codes of a Bind message.
Parameters read_parameters(Reader& in, const std::vector<std::uint32_t>& types);

struct StatementResults {
  /// The command tag of each statement that ran, such as "INSERT 0 1".
  std::vector<std::string> tags;
  /// The SQLSTATE and the message of the error that ended the request.
  std::optional<std::string> error;
};

StatementResults read_results(std::string_view reply);
/// The values in the rows that each statement returned, in the order of `StatementResults::tags`.
std::vector<Clues> read_rows(std::string_view reply);

}  // namespace idemsim::live

#include "live/wire/mysql_messages.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "live/service/order_ids.hpp"

namespace idemsim::live {
namespace {

std::uint64_t mysql_integer(Reader& in) {
  const auto first = in.number<std::uint8_t>();
  if (first == 0xfc) return in.little_endian<std::uint16_t>();
  if (first == 0xfd) return in.little_endian<std::uint32_t, 3>();
  if (first == 0xfe) return in.little_endian<std::uint64_t>();
  // In a row of text, this stands for NULL.
  return first == 0xfb ? 0 : first;
}

// JavaScript's drivers send every number as a double.
std::optional<std::string> read_binary_number(Reader& in, std::uint8_t type) {
  enum : std::uint8_t {
    tiny = 1,
    short_int,
    long_int,
    single,
    real,
    long_long = 8,
    int24,
    year = 13
  };
  switch (type) {
    case tiny:
      return fmt::to_string(in.little_endian<std::int8_t>() + 0);
    case short_int:
    case year:
      return fmt::to_string(in.little_endian<std::int16_t>());
    case long_int:
    case int24:
      return fmt::to_string(in.little_endian<std::int32_t>());
    case long_long:
      return fmt::to_string(in.little_endian<std::int64_t>());
    case single:
      return fmt::to_string(std::bit_cast<float>(in.little_endian<std::uint32_t>()));
    case real:
      return fmt::to_string(std::bit_cast<double>(in.little_endian<std::uint64_t>()));
    default:
      return std::nullopt;
  }
}

void add_mysql_string(std::string_view bytes, Parameters& values) {
  const bool is_a_uuid = bytes.size() == 16 && excerpt_of(bytes, 16) != bytes;
  values.clues.texts.emplace_back(bytes);
  values.shown.push_back("'" + (is_a_uuid ? uuid_text(bytes) : excerpt_of(bytes, 60)) + "'");
}

// Values come after a bitmap of the NULLs, which in a row begins at its third bit. Dates and times
// follow their length, as strings do.
void read_binary_value(Reader& in, std::uint8_t type, bool is_null, Parameters& values) {
  constexpr std::uint8_t null_type = 6;
  if (is_null || type == null_type) {
    values.shown.emplace_back("NULL");
  } else if (const std::optional<std::string> number = read_binary_number(in, type)) {
    values.clues.numbers.push_back(*number);
    values.shown.push_back(*number);
  } else {
    add_mysql_string(mysql_string(in), values);
  }
}

bool has_bit(std::string_view bitmap, std::size_t bit) {
  return ((static_cast<unsigned char>(bitmap[bit / 8]) >> (bit % 8)) & 1U) != 0;
}

// Each of its steps returns false if the bytes end too soon.
class MysqlReplyReader {
 public:
  explicit MysqlReplyReader(std::string_view bytes) : bytes_(bytes) {}

  MysqlReply read(MysqlCommand command) {
    reply_.size = read_whole(command) ? at_ : 0;
    return std::move(reply_);
  }

 private:
  static constexpr std::uint16_t in_a_transaction = 0x1;
  static constexpr std::uint16_t more_results = 0x8;
  static constexpr std::uint16_t has_a_cursor = 0x40;

  bool read_whole(MysqlCommand command) {
    using enum MysqlCommand;
    if (command == prepare) return read_prepared_statement();
    if (command == fetch || command == field_list) return read_up_to_the_end([] {});
    if (command != query && command != execute) return next_packet();
    do {
      if (!read_result(command == execute)) return false;
    } while (reply_.error.empty() && (status_ & more_results) != 0);
    return true;
  }

  bool next_packet() {
    const std::size_t size = mysql_packet_size(bytes_.substr(at_));
    if (size == 0) return false;
    packet_ = bytes_.substr(at_ + mysql_header_size, size - mysql_header_size);
    at_ += size;
    if (!packet_.starts_with('\xff')) return true;
    Reader in(packet_.substr(1));
    reply_.error_code = in.little_endian<std::uint16_t>();
    std::string_view message = in.take(in.left());
    // The SQLSTATE.
    if (message.starts_with('#')) message.remove_prefix(std::min<std::size_t>(6, message.size()));
    reply_.error = excerpt_of(fmt::format("ERROR {}, {}", reply_.error_code, message), 160);
    return true;
  }

  void read_status(Reader& in) {
    status_ = in.little_endian<std::uint16_t>();
    reply_.is_in_a_transaction = (status_ & in_a_transaction) != 0;
  }

  // Column definitions and rows both end with an EOF packet.
  template <class Visit>
  bool read_up_to_the_end(Visit visit) {
    while (next_packet()) {
      if (!reply_.error.empty()) return true;
      if (packet_.starts_with('\xfe') && packet_.size() < 9) {
        Reader in(packet_);
        in.take(3);
        read_status(in);
        return true;
      }
      visit();
    }
    return false;
  }

  bool read_prepared_statement() {
    if (!next_packet()) return false;
    if (!reply_.error.empty()) return true;
    Reader in(packet_);
    in.take(5);
    const bool has_columns = in.little_endian<std::uint16_t>() > 0;
    const bool has_parameters = in.little_endian<std::uint16_t>() > 0;
    for (int lists = int{has_columns} + int{has_parameters}; lists > 0; --lists) {
      if (!read_up_to_the_end([] {})) return false;
    }
    return true;
  }

  bool read_result(bool is_binary) {
    if (!next_packet()) return false;
    if (!reply_.error.empty()) return true;
    MysqlResult result;
    if (packet_.starts_with('\0')) {
      Reader in(packet_.substr(1));
      result.rows = mysql_integer(in);
      mysql_integer(in);  // The last insert id.
      read_status(in);
    } else if (!read_rows(is_binary, result)) {
      return false;
    }
    if (reply_.error.empty()) reply_.results.push_back(std::move(result));
    return true;
  }

  bool read_rows(bool is_binary, MysqlResult& result) {
    std::vector<std::uint8_t> types;
    const auto read_column = [&] {
      Reader in(packet_);
      for (int name = 0; name < 6; ++name) mysql_string(in);
      in.take(7);  // The length of what follows, the character set and the column's length.
      types.push_back(in.number<std::uint8_t>());
    };
    if (!read_up_to_the_end(read_column)) return false;
    // A cursor's rows are fetched later, so it counts as having found something.
    if ((status_ & has_a_cursor) != 0) result.rows = 1;
    if (result.rows > 0 || !reply_.error.empty()) return true;

    Parameters values;
    const bool is_whole = read_up_to_the_end([&] {
      ++result.rows;
      Reader in(packet_);
      const std::string_view nulls = is_binary ? in.take(1 + (types.size() + 9) / 8).substr(1) : "";
      for (std::size_t column = 0; column < types.size(); ++column) {
        if (is_binary) read_binary_value(in, types[column], has_bit(nulls, column + 2), values);
        if (!is_binary) values.clues.texts.emplace_back(mysql_string(in));
      }
    });
    result.values = std::move(values.clues);
    return is_whole;
  }

  std::string_view bytes_;
  std::size_t at_ = 0;
  std::string_view packet_;
  std::uint16_t status_ = 0;
  MysqlReply reply_;
};

}  // namespace

std::size_t mysql_packet_size(std::string_view bytes) {
  if (bytes.size() < mysql_header_size) return 0;
  const std::size_t length = Reader(bytes).little_endian<std::uint32_t, 3>();
  if (length == 0xff'ffff)
    throw InputError("a MySQL statement or row has more than the limit of 16 MiB");
  return mysql_header_size + length <= bytes.size() ? mysql_header_size + length : 0;
}

std::string mysql_packet(std::uint8_t sequence, const std::string& payload) {
  return little_endian_bytes_of(static_cast<std::uint32_t>(payload.size()) |
                                (std::uint32_t{sequence} << 24U)) +
         payload;
}

std::string_view mysql_string(Reader& in) { return in.take(mysql_integer(in)); }

Parameters read_mysql_parameters(Reader& in, MysqlStatement& statement) {
  const std::map<std::size_t, std::string> long_data = std::exchange(statement.long_data, {});
  Parameters parameters;
  in.take(5);  // The flags and the number of iterations.
  if (statement.parameters == 0) return parameters;
  const std::string_view nulls = in.take((statement.parameters + 7) / 8);
  statement.types.resize(statement.parameters);
  if (in.number<std::uint8_t>() != 0) {
    for (std::uint8_t& type : statement.types) type = static_cast<std::uint8_t>(in.take(2).front());
  }
  for (std::size_t place = 0; place < statement.parameters; ++place) {
    if (long_data.contains(place)) {
      add_mysql_string(long_data.at(place), parameters);
    } else {
      read_binary_value(in, statement.types[place], has_bit(nulls, place), parameters);
    }
  }
  return parameters;
}

MysqlReply read_mysql_reply(MysqlCommand command, std::string_view bytes) {
  return MysqlReplyReader(bytes).read(command);
}

}  // namespace idemsim::live

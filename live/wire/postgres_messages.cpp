#include "live/wire/postgres_messages.hpp"

#include <bit>

#include <fmt/format.h>

#include "live/service/order_ids.hpp"

namespace idemsim::live {
namespace {

// The OIDs of pg_type.
constexpr std::uint32_t int8_type = 20;
constexpr std::uint32_t int2_type = 21;
constexpr std::uint32_t int4_type = 23;
constexpr std::uint32_t float4_type = 700;
constexpr std::uint32_t float8_type = 701;
constexpr std::uint32_t numeric_type = 1700;
constexpr std::uint32_t uuid_type = 2950;

bool is_printable_ascii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

std::optional<std::int64_t> integer_in(std::string_view bytes, std::uint32_t type) {
  const auto may_be = [type](std::uint32_t wanted) { return type == wanted || type == 0; };
  if (bytes.size() == 8 && may_be(int8_type)) return Reader(bytes).number<std::int64_t>();
  if (bytes.size() == 4 && may_be(int4_type)) return Reader(bytes).number<std::int32_t>();
  if (bytes.size() == 2 && may_be(int2_type)) return Reader(bytes).number<std::int16_t>();
  return std::nullopt;
}

// The JDBC driver sends a BigDecimal in this way. Its digits are in base 10,000, and the weight is
// the power of the first. Infinity, NaN and a number too long for a story give nothing.
std::optional<std::string> numeric_in(std::string_view bytes) {
  constexpr std::uint16_t negative = 0x4000;
  if (bytes.size() < 8) return std::nullopt;
  Reader in(bytes);
  in.take(2);
  const int weight = in.number<std::int16_t>();
  const auto sign = in.number<std::uint16_t>();
  const std::size_t scale = in.number<std::uint16_t>();
  if ((sign != 0 && sign != negative) || weight > 15 || scale > 60) return std::nullopt;
  const auto digit_at = [&](int power) {
    return power <= weight && in.left() >= 2 ? in.number<std::uint16_t>() : 0;
  };
  int power = std::max(weight, 0);
  std::string text = fmt::format("{}{}", sign == negative ? "-" : "", digit_at(power));
  while (power > 0) text += fmt::format("{:04}", digit_at(--power));
  std::string fraction;
  while (fraction.size() < scale) fraction += fmt::format("{:04}", digit_at(--power));
  return scale == 0 ? text : text + "." + fraction.substr(0, scale);
}

std::optional<std::string> number_in(std::string_view bytes, std::uint32_t type) {
  if (const auto integer = integer_in(bytes, type)) return std::to_string(*integer);
  if (type == float4_type && bytes.size() == 4)
    return fmt::to_string(std::bit_cast<float>(Reader(bytes).number<std::uint32_t>()));
  if (type == float8_type && bytes.size() == 8)
    return fmt::to_string(std::bit_cast<double>(Reader(bytes).number<std::uint64_t>()));
  return type == numeric_type ? numeric_in(bytes) : std::nullopt;
}

// If the type is unknown, the bytes are searched for an order in each way that they can be read.
void add_binary(std::string_view bytes, std::uint32_t type, Parameters& parameters) {
  const std::optional<std::string> number = number_in(bytes, type);
  const bool is_text = is_printable_ascii(bytes) && (type == 0 || !number) && type != uuid_type;
  if (number) parameters.clues.numbers.push_back(*number);
  (is_text ? parameters.clues.texts : parameters.clues.numbers).emplace_back(bytes);

  std::string shown = "'" + excerpt_of(bytes, 60) + "'";
  if (!is_text && number) shown = *number;
  if (!is_text && bytes.size() == 16 && (type == 0 || type == uuid_type))
    shown = "'" + uuid_text(bytes) + "'";
  parameters.shown.push_back(std::move(shown));
}

}  // namespace

// With no format code every parameter is text, and a single code applies to all of them.
Parameters read_parameters(Reader& in, const std::vector<std::uint32_t>& types) {
  std::vector<bool> is_binary(in.number<std::uint16_t>());
  for (auto&& format : is_binary) format = in.number<std::int16_t>() == 1;
  Parameters parameters;
  const std::size_t count = in.number<std::uint16_t>();
  for (std::size_t place = 0; place < count; ++place) {
    const auto size = in.number<std::int32_t>();
    const std::string_view bytes = in.take(std::max(size, 0));
    if (size < 0) {
      parameters.shown.emplace_back("NULL");
    } else if (!is_binary.empty() && is_binary[std::min(place, is_binary.size() - 1)]) {
      add_binary(bytes, place < types.size() ? types[place] : 0, parameters);
    } else {
      parameters.clues.texts.emplace_back(bytes);
      parameters.shown.push_back("'" + excerpt_of(bytes, 60) + "'");
    }
  }
  return parameters;
}

std::vector<Clues> read_rows(std::string_view reply) {
  std::vector<Clues> of_statements;
  Parameters values;
  visit_messages(reply, [&](PostgresMessage each) {
    if (each.type == 'C' || each.type == 's')
      of_statements.push_back(std::exchange(values, {}).clues);
    if (each.type != 'D') return false;
    Reader in(each.body);
    for (int columns = in.number<std::uint16_t>(); columns > 0; --columns)
      add_binary(in.take(std::max(in.number<std::int32_t>(), 0)), 0, values);
    return false;
  });
  return of_statements;
}

StatementResults read_results(std::string_view reply) {
  StatementResults results;
  visit_messages(reply, [&results](PostgresMessage each) {
    Reader in(each.body);
    if (each.type == 'C') results.tags.emplace_back(in.c_string());
    // A portal that has reached its limit of rows ends with no tag.
    if (each.type == 's') results.tags.emplace_back();
    if (each.type != 'E') return false;
    std::string_view state;
    std::string_view message;
    while (in.left() > 1) {
      const std::string_view field = in.c_string();
      if (field.starts_with('C')) state = field.substr(1);
      if (field.starts_with('M')) message = field.substr(1);
    }
    results.error = excerpt_of(fmt::format("ERROR {}, {}", state, message), 160);
    return false;
  });
  return results;
}

}  // namespace idemsim::live

// Converts JSON values to typed ones, and words the errors, including "did you mean" suggestions.
#include "harness/format/json/readers.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <locale>
#include <numeric>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "base/duration.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness {
namespace {

using Kind = Value::Kind;

std::string normalised(std::string_view word) {
  std::string plain(word);
  for (char& letter : plain) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == '_') letter = '-';
  }
  return plain;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  if (text.size() <= longest) return fmt::format("\"{}\"", text);
  std::size_t cut = longest;
  while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xc0U) == 0x80U) --cut;
  return fmt::format("\"{}...\"", text.substr(0, cut));
}

[[noreturn]] void refuse_as(const Value& value, std::string_view wanted) {
  std::string found = value.kind == Kind::string ? in_quotes(value.text) : value.text.substr(0, 60);
  if (value.kind == Kind::array) found = "a list";
  if (value.kind == Kind::object) found = "an object";
  value.refuse(fmt::format("expected {}, but found {}", wanted, found));
}

std::optional<std::int64_t> parse_integer(const Value& value) {
  std::int64_t number = 0;
  const char* end = value.text.data() + value.text.size();
  const auto [stop, error] = std::from_chars(value.text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

// libc++ has no std::from_chars for doubles before version 20, and Emscripten's has none at all.
std::optional<double> parse_real(const std::string& text) {
  // A stream would also accept blanks, a plus sign in front and, under libc++, hexadecimal.
  if (text.starts_with('+') || text.find_first_not_of("0123456789.eE+-") != std::string::npos)
    return std::nullopt;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double number = 0;
  return stream >> number && stream.eof() ? std::optional(number) : std::nullopt;
}

Duration within_limits(const Value& value, Duration duration, Duration least) {
  if (duration < least) refuse_as(value, "a duration of at least " + format_duration(least));
  if (duration > limits::duration) {
    refuse_as(value, "a duration within the limit of " + format_duration(limits::duration));
  }
  return duration;
}

}  // namespace

std::string unknown(std::string_view what, std::string_view given, Words choices) {
  const std::string message = fmt::format("unknown {} {}", what, in_quotes(given));
  const std::string plain = normalised(given.substr(0, limits::name_bytes));
  std::string_view nearest;
  std::size_t best = std::max<std::size_t>(2, (plain.size() + 1) / 3) + 1;
  for (const std::string_view choice : choices) {
    const std::string other = normalised(choice);
    std::size_t distance = edit_distance(plain, other);
    if (plain.size() > 3 && (other.starts_with(plain) || other.ends_with(plain))) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < best && distance < std::max(plain.size(), other.size())) {
      best = distance;
      nearest = choice;
    }
  }
  if (!nearest.empty()) return fmt::format("{}; did you mean \"{}\"?", message, nearest);
  if (choices.empty()) return message + "; there are none to choose from";
  return fmt::format("{}; choose from: {}{}", message,
                     fmt::join(choices.first(std::min<std::size_t>(choices.size(), 24)), ", "),
                     choices.size() > 24 ? ", ..." : "");
}

void require_object(const Value& value) {
  if (value.kind != Kind::object) refuse_as(value, "an object");
}

void require_keys(const Value& value, Words keys) {
  require_object(value);
  for (const Value& member : value.items) {
    if (std::ranges::find(keys, member.key) == keys.end()) {
      member.refuse(unknown("key", member.key, keys));
    }
  }
}

const Value& required(const Value& object, std::string_view key) {
  const Value* member = object.find(key);
  if (member == nullptr) object.refuse(fmt::format("the key \"{}\" is missing", key));
  return *member;
}

std::vector<Value> read_list(const Value& value) {
  if (value.kind == Kind::array) return value.items;
  if (value.kind != Kind::string) refuse_as(value, "a list");
  std::vector<Value> items;
  for (std::size_t start = 0; start < value.text.size();) {
    const std::size_t end = std::min(value.text.find(',', start), value.text.size());
    std::string item = boost::algorithm::trim_copy(value.text.substr(start, end - start));
    items.push_back({Kind::string, std::move(item), {}, {}, value.place});
    if (items.size() > limits::consumers) refuse_as(value, "a shorter list");
    start = end + 1;
  }
  return items;
}

std::string read_text(const Value& value) {
  if (value.kind != Kind::string) refuse_as(value, "a string");
  return value.text;
}

std::string read_name(const Value& value) {
  const bool whole_number = value.kind == Kind::number && parse_integer(value);
  if ((value.kind != Kind::string && !whole_number) || value.text.empty())
    refuse_as(value, "a name");
  if (value.text.size() > limits::name_bytes) {
    refuse_as(value, fmt::format("a name within the limit of {} bytes", limits::name_bytes));
  }
  return value.text;
}

bool read_bool(const Value& value) {
  const std::string word = normalised(value.text);
  if (word != "true" && word != "false") refuse_as(value, "true or false");
  return word == "true";
}

std::int64_t read_integer(const Value& value, std::int64_t least, std::int64_t most) {
  auto number = parse_integer(value);
  // Some programs write 1000 as 1000.0 or 1e3.
  const auto real = value.kind == Kind::number ? parse_real(value.text) : std::nullopt;
  if (!number && real && *real > -1e15 && *real < 1e15) {
    const auto whole = static_cast<std::int64_t>(*real);
    if (static_cast<double>(whole) == *real) number = whole;
  }
  if (!number || *number < least || *number > most) {
    refuse_as(value, fmt::format("a whole number from {} to the limit of {}", least, most));
  }
  return *number;
}

int read_count(const Value& value, int least) {
  return static_cast<int>(read_integer(value, least, std::numeric_limits<int>::max()));
}

std::optional<int> read_count_or(const Value& value, std::string_view word, int least) {
  if (is_word(value, word)) return std::nullopt;
  if (!parse_real(value.text)) refuse_as(value, fmt::format("a whole number or \"{}\"", word));
  return read_count(value, least);
}

double read_real(const Value& value, double least, double most) {
  const auto number = parse_real(value.text);
  if (number && *number >= least && *number <= most) return *number;
  refuse_as(value, fmt::format("a number from {} to {}", least, most));
}

Duration read_duration(const Value& value, Duration least) {
  const auto duration = parse_duration(value.text == "0" ? "0s" : value.text);
  if (!duration)
    refuse_as(value, R"(a duration with a unit, such as "200ms", "45s", "10m", "24h" or "7d")");
  return within_limits(value, *duration, least);
}

Duration read_milliseconds(const Value& value, Duration least) {
  if (!parse_real(value.text)) return read_duration(value, least);
  const auto most = std::chrono::duration_cast<std::chrono::milliseconds>(limits::duration).count();
  return within_limits(value, std::chrono::milliseconds(read_integer(value, 0, most)), least);
}

Timeout read_timeout(const Value& value) {
  if (is_word(value, "none")) return std::nullopt;
  if (value.text == "0" || parse_duration(value.text) == Duration::zero()) {
    refuse_as(value, R"(a duration above zero, or "none" for no timeout)");
  }
  return read_duration(value);
}

sim::Latency read_latency(const Value& value) {
  if (value.kind != Kind::object) return sim::Latency::fixed(read_duration(value));
  require_keys(value, spellings("min", "max", "median", "p99"));
  const bool tail = value.find("median") != nullptr || value.find("p99") != nullptr;
  if (tail && (value.find("min") != nullptr || value.find("max") != nullptr)) {
    value.refuse(R"(give either "min" and "max", or "median" and "p99")");
  }
  const Duration low =
      read_duration(required(value, tail ? "median" : "min"), Duration(tail ? 1 : 0));
  const Duration high = read_duration(required(value, tail ? "p99" : "max"), low);
  return tail ? sim::Latency::long_tail(low, high) : sim::Latency::uniform(low, high);
}

bool is_word(const Value& value, std::string_view word) {
  return value.kind == Kind::string && normalised(value.text) == normalised(word);
}

std::size_t read_choice(const Value& value, std::string_view what, Words choices) {
  if (value.kind != Kind::string)
    refuse_as(value, fmt::format("one of {}", fmt::join(choices, ", ")));
  const auto found = std::ranges::find_if(
      choices, [&value](std::string_view word) { return is_word(value, word); });
  if (found == choices.end()) value.refuse(unknown(what, value.text, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

void refuse_unmodelled(const Value& value, Words words) {
  for (const std::string_view word : words) {
    if (is_word(value, word)) value.refuse(fmt::format("\"{}\" is not modelled", word));
  }
}

}  // namespace idemsim::harness

#include "base/text.hpp"

#include <algorithm>

#include <boost/nowide/utf/utf.hpp>
#include <fmt/format.h>

namespace idemsim {

using namespace std::chrono_literals;

namespace {

struct Character {
  std::uint32_t code_point = 0;
  /// In bytes. Zero if the bytes are not UTF-8.
  std::size_t size = 0;
};

Character first_character_of(std::string_view text) {
  namespace utf = boost::nowide::utf;
  const char* next = text.data();
  const utf::code_point code_point = utf::utf_traits<char>::decode(next, next + text.size());
  if (code_point == utf::illegal || code_point == utf::incomplete) return {};
  return {code_point, static_cast<std::size_t>(next - text.data())};
}

// A command in backticks counts as one word, because it could not be copied from two lines.
std::size_t end_of_word(std::string_view text, std::size_t start) {
  const std::size_t opening = text[start] == '(' ? start + 1 : start;
  const std::size_t closing = text.substr(opening).starts_with("`idemsim ")
                                  ? text.find('`', opening + 1)
                                  : std::string_view::npos;
  return std::min(text.find(' ', closing == std::string_view::npos ? start : closing), text.size());
}

}  // namespace

TextWriter writer_of(std::string_view text) {
  return [text](const TextSink& out) { out(text); };
}

std::string whole_text_of(const TextWriter& write) {
  std::string text;
  write([&text](std::string_view piece) { text += piece; });
  return text;
}

std::string printable(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const auto [code_point, size] = first_character_of(text);
    if (size == 0 || code_point < 0x20 || code_point == 0x7f) {
      plain += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    } else if ((code_point >= 0x80 && code_point < 0xa0) || code_point == 0xfffe ||
               code_point == 0xffff) {
      // These are the C1 controls, and the two further characters that XML forbids.
      plain += fmt::format("\\u{:04x}", code_point);
    } else {
      plain += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return plain;
}

// fmt knows which characters are two columns wide, but has no public function that says so. The
// width is therefore worked out from how much padding fmt adds.
std::size_t width_of(std::string_view text) {
  const std::size_t room = 2 * text.size();
  return room - (fmt::format("{:<{}}", text, room).size() - text.size());
}

std::string excerpt_of(std::string_view bytes, std::size_t most) {
  std::string text;
  for (const char byte : bytes) {
    if (text.size() >= most) return text + "...";
    if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return text;
}

std::string padded(std::string_view text, std::size_t width) {
  return fmt::format("{:<{}}", printable(text), width);
}

std::string hanging(std::string_view lead, std::string_view text) {
  const std::string words = printable(text);
  const std::size_t indent = width_of(lead);
  std::string lines(lead);
  std::size_t column = indent;
  for (std::size_t start = 0; start < words.size();) {
    const std::size_t end = end_of_word(words, start);
    const std::string_view word = std::string_view(words).substr(start, end - start);
    const std::size_t width = width_of(word);
    if (column > indent && column + 1 + width > page_width) {
      lines.append("\n").append(indent, ' ');
      column = indent;
    } else if (start > 0) {
      lines += ' ';
      ++column;
    }
    lines += word;
    column += width;
    start = end + 1;
  }
  return lines + '\n';
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
  if (!text.empty() && text.find_first_not_of(safe) == std::string_view::npos)
    return std::string(text);
  if (printable(text) != text) {
    std::string escaped = "$'";
    for (const char letter : text) {
      const bool plain = letter >= ' ' && letter <= '~' && letter != '\\' && letter != '\'';
      escaped += plain ? std::string(1, letter)
                       : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    }
    return escaped + "'";
  }
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", singular);
  return fmt::format("{} {}{}", fmt::group_digits(count), plural.empty() ? singular : plural,
                     plural.empty() ? "s" : "");
}

std::string money(Cents amount) {
  const auto cents = static_cast<std::int64_t>(amount);
  return fmt::format("{}.{:02}", fmt::group_digits(cents / 100), cents % 100);
}

std::string clock_time(Duration since_start) {
  const auto seconds = since_start % 1min / 1s;
  const auto millis = since_start % 1s / 1ms;
  if (since_start < 1min) return fmt::format("{}.{:03}s", seconds, millis);
  if (since_start < 1h) return fmt::format("{}m{:02}.{:03}s", since_start / 1min, seconds, millis);
  return fmt::format("{}h{:02}m{:02}s", since_start / 1h, since_start % 1h / 1min, seconds);
}

}  // namespace idemsim

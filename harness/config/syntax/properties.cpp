// Parses a .properties file by the rules of java.util.Properties.
#include <algorithm>
#include <charconv>
#include <memory>

#include "harness/config/syntax/entry.hpp"
#include "harness/config/syntax/templates.hpp"

namespace idemsim::harness::config {
namespace {

constexpr std::string_view blanks = " \t\f";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  return line;
}

// A line continues if it ends in an odd number of backslashes.
bool continues_on_next_line(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

// All modelled keys and values are ASCII, so a Unicode escape beyond ASCII is kept as written.
void take_escape(std::string_view& text, std::string& out) {
  constexpr std::string_view letters = "tnrf";
  constexpr std::string_view meanings = "\t\n\r\f";
  const char letter = text.front();
  text.remove_prefix(1);
  if (letter != 'u') {
    out += letters.find(letter) == letters.npos ? letter : meanings[letters.find(letter)];
    return;
  }
  unsigned code = 0;
  const std::string digits(text.substr(0, 4));
  const char* end = std::from_chars(digits.c_str(), digits.c_str() + digits.size(), code, 16).ptr;
  if (end != digits.c_str() + 4 || code > 0x7f) {
    out += "\\u";
    return;
  }
  out += static_cast<char>(code);
  text.remove_prefix(4);
}

std::string take_until(std::string_view& text, std::string_view stops) {
  std::string out;
  while (!text.empty() && stops.find(text.front()) == stops.npos) {
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter != '\\') {
      out += letter;
    } else if (!text.empty()) {
      take_escape(text, out);
    }
  }
  return out;
}

Entry entry_of(std::string_view line, Place place) {
  std::string key = take_until(line, "=: \t\f");
  skip(line, blanks);
  if (line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
  skip(line, blanks);
  return {std::move(key), take_until(line, ""), std::move(place)};
}

bool separates_documents(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  return line == "#---" || line == "!---";
}

}  // namespace

std::vector<Document> parse_properties(std::string_view text, const std::string& source) {
  const auto file = std::make_shared<const std::string>(source);
  if (text.find('\0') != text.npos) {
    throw InputError(source +
                     ": Java cannot read this file, because it contains NUL bytes; if it was saved "
                     "as UTF-16 or \"Unicode\", save it as UTF-8");
  }
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.remove_prefix(mark.size());

  std::vector<Document> documents(1);
  for (int number = 1; !text.empty(); ++number) {
    std::string_view line = take_line(text);
    if (separates_documents(line) && !documents.back().empty()) documents.emplace_back();
    skip(line, blanks);
    // A backslash does not continue a comment.
    if (line.empty() || line.front() == '#' || line.front() == '!') continue;

    refuse_a_directive(line, {file, number});
    const int first = number;
    std::string whole;
    for (; continues_on_next_line(line); ++number) {
      whole += line.substr(0, line.size() - 1);
      line = take_line(text);
      skip(line, blanks);
    }
    documents.back().push_back(entry_of(whole.append(line), {file, first}));
  }
  return documents;
}

}  // namespace idemsim::harness::config

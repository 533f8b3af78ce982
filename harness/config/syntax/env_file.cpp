// Parses a .env file: lines of NAME=value, as Docker Compose and shells read them.
#include <memory>

#include <boost/algorithm/string.hpp>

#include "harness/config/syntax/entry.hpp"
#include "harness/config/syntax/substitution.hpp"
#include "harness/config/syntax/templates.hpp"

namespace idemsim::harness::config {
namespace {

// Removes the first line from `text`, and returns it.
std::string take_env_line(std::string_view& text) {
  const std::string line(text.substr(0, text.find('\n')));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return boost::trim_copy(line);
}

std::size_t closing_quote(const std::string& value) {
  for (std::size_t place = 1; place < value.size(); ++place) {
    if (value[place] == value.front()) return place;
    if (value[place] == '\\' && value.front() == '"') ++place;
  }
  return std::string::npos;
}

std::string without_comment(const std::string& value) {
  return boost::trim_copy(value.substr(0, std::min(value.find(" #"), value.find("\t#"))));
}

}  // namespace

Document parse_env(std::string_view text, const std::string& source, const Lookup& shell) {
  const auto file = std::make_shared<const std::string>(source);
  if (text.find('\0') != text.npos) {
    throw InputError(source +
                     ": this file contains NUL bytes; if it was saved as UTF-16 or \"Unicode\", "
                     "save it as UTF-8");
  }
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.remove_prefix(mark.size());
  std::string lines = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  boost::replace_all(lines, "\r", "\n");
  text = lines;

  Document variables;
  Substitution substitution(Substitution::Syntax::shell, shell);
  const auto add = [&](Entry variable, bool is_literal) {
    variables.push_back(is_literal ? std::move(variable) : substitution.applied_to(variable));
    substitution.define(variables.back());
  };
  for (int number = 1; !text.empty(); ++number) {
    const Place place{file, number};
    std::string line = take_env_line(text);
    if (line.empty() || line.starts_with('#')) continue;
    refuse_a_directive(line, place);
    if (line.starts_with("export ")) line.erase(0, line.find(' '));
    const std::size_t equals = line.find('=');
    const std::string name = boost::trim_copy(line.substr(0, equals));
    if (name.empty() || !boost::all(name, boost::is_alnum() || boost::is_any_of("_.-")))
      throw InputError(place.describe("expected NAME=value"));
    // A bare name passes on the variable of the surrounding environment.
    if (equals == std::string::npos) continue;

    std::string value = boost::trim_copy(line.substr(equals + 1));
    if (!value.starts_with('"') && !value.starts_with('\'')) {
      add(variable_entry(name, without_comment(line.substr(equals + 1)), place), false);
      continue;
    }
    for (bool is_closed = closing_quote(value) != std::string::npos; !is_closed; ++number) {
      if (text.empty()) throw InputError(place.describe("the quote that opens here never closes"));
      const std::string more = take_env_line(text);
      is_closed = closing_quote(value.front() + more) != std::string::npos;
      value += "\n" + more;
    }
    add(variable_entry(name, value.substr(1, closing_quote(value) - 1), place),
        value.starts_with('\''));
  }
  return variables;
}

}  // namespace idemsim::harness::config

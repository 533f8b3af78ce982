// The rules are those of compose-go's template.go, of POSIX, and of Kubernetes' expand.go.
#include "harness/config/syntax/substitution.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/placeholders.hpp"
#include "harness/spec/limits.hpp"

namespace idemsim::harness::config {
namespace {

// Each line of a file could double the value of the one before it.
constexpr std::size_t most_added_bytes = 4096;

std::string_view variable_name_at(std::string_view text) {
  if (text.empty() || boost::is_digit()(text.front())) return {};
  const auto end = std::ranges::find_if_not(text, boost::is_alnum() || boost::is_any_of("_"));
  return text.substr(0, static_cast<std::size_t>(end - text.begin()));
}

void mark_unknown(Entry& variable, std::string_view why) {
  if (variable.unknown.empty()) variable.unknown = why;
}

}  // namespace

Entry Substitution::applied_to(Entry variable) const {
  const std::string written = variable.value;
  variable.value = expanded(written, variable, 0);
  return variable;
}

std::string Substitution::expanded(std::string_view text, Entry& result, std::size_t depth) const {
  const std::size_t limit = text.size() + most_added_bytes;
  std::string out;
  for (std::size_t start = text.find('$'); start != text.npos; start = text.find('$')) {
    out += text.substr(0, start);
    text.remove_prefix(start);
    if (depth < limits::nesting) out += take(text, result, depth);
    if (depth == limits::nesting || out.size() > limit) {
      mark_unknown(result, "the variables in this value expand too far");
      return "";
    }
  }
  return out.append(text);
}

std::string Substitution::take(std::string_view& text, Entry& result, std::size_t depth) const {
  text.remove_prefix(1);
  if (text.starts_with('$')) {
    text.remove_prefix(1);
    return "$";
  }
  if (syntax_ == Syntax::kubernetes) {
    const std::size_t end = text.substr(0, most_added_bytes).find(')');
    if (!text.starts_with('(') || end == text.npos) return "$";
    const auto value = value_of(std::string(text.substr(1, end - 1)), result);
    if (value) text.remove_prefix(end + 1);
    return value.value_or("$");
  }
  if (const std::string name(variable_name_at(text)); !name.empty()) {
    text.remove_prefix(name.size());
    return required(name, result);
  }
  if (!text.starts_with('{') || text.starts_with("{{")) return "$";
  const std::size_t length = find_outside_braces(text.substr(1, most_added_bytes), '}');
  if (length == text.npos) return "$";
  const std::string_view inside = text.substr(1, length);
  text.remove_prefix(length + 2);
  return braced(inside, result, depth);
}

std::string Substitution::braced(std::string_view inside, Entry& result, std::size_t depth) const {
  const std::string name(variable_name_at(inside));
  std::string_view rest = inside.substr(name.size());
  if (!name.empty() && rest.empty()) return required(name, result);

  const bool empty_counts_as_unset = rest.starts_with(':');
  rest.remove_prefix(empty_counts_as_unset ? 1 : 0);
  const std::string_view signs = syntax_ == Syntax::shell ? "-+?=" : "-+?";
  if (name.empty() || rest.empty() || signs.find(rest.front()) == signs.npos) {
    if (syntax_ == Syntax::compose) {
      mark_unknown(result,
                   "Compose refuses a substitution in this value (a default is written "
                   "${NAME:-default}, and $${...} passes a placeholder on to the application)");
    }
    return fmt::format("${{{}}}", inside);
  }
  std::optional<std::string> value = value_of(name, result);
  if (empty_counts_as_unset && value == "") value.reset();
  if (rest.front() == '+') return value ? expanded(rest.substr(1), result, depth + 1) : "";
  if (value) return *value;
  return rest.front() == '?' ? required(name, result) : expanded(rest.substr(1), result, depth + 1);
}

std::optional<std::string> Substitution::value_of(const std::string& name, Entry& result) const {
  if (names_a_secret(name)) {
    mark_unknown(result, secrets_are_not_read);
    return "...";
  }
  const auto found = known_.find(name);
  if (found == known_.end()) return std::nullopt;
  if (!found->second.unknown.empty()) mark_unknown(result, found->second.unknown);
  return found->second.value;
}

// The name stays in the value, because a name such as HOSTNAME says something about that value.
std::string Substitution::required(const std::string& name, Entry& result) const {
  std::optional<std::string> value = value_of(name, result);
  const bool differs_by_process = name == "HOSTNAME" || name == "RANDOM";
  if (!value && last_resort_ && !differs_by_process) value = last_resort_(name);
  if (!value) mark_unknown(result, has_no_value(name));
  return value.value_or(fmt::format("${{{}}}", name));
}

}  // namespace idemsim::harness::config

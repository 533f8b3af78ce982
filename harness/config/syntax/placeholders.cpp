// Expands nested placeholders, within limits on their depth, their number and the result's size.
#include "harness/config/syntax/placeholders.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

// Only the end of the name counts, so that TOKEN_SERVICE_GROUP is not taken for a secret.
bool names_a_secret(const std::string& name) {
  return std::ranges::any_of(
      spellings("password", "passwd", "pass", "pwd", "passphrase", "secret", "jaas", "jaasconfig",
                "token", "credential", "credentials", "key"),
      [letters = letters_of(name)](std::string_view word) { return letters.ends_with(word); });
}

// Returns the position of the first `wanted` character that is not inside nested braces.
std::size_t find_outside_braces(std::string_view text, char wanted) {
  std::size_t depth = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (depth == 0 && text[place] == wanted) return place;
    if (text[place] == '{') ++depth;
    if (text[place] == '}' && depth > 0) --depth;
  }
  return text.npos;
}

class Resolver {
 public:
  Resolver(const Entry& entry, const Lookup& lookup) : entry_(entry), lookup_(lookup) {}

  Resolved finish() {
    std::string text = expanded(entry_.value, 0);
    return {std::move(text), missing_};
  }

 private:
  std::string expanded(std::string_view text, std::size_t depth) {
    bytes_ += text.size();
    if (depth > limits::nesting || bytes_ > limits::config_bytes) {
      entry_.refuse(
          fmt::format("the placeholders in this value expand past the limit of {} levels or {} MiB",
                      limits::nesting, limits::config_bytes >> 20U));
    }
    std::string out;
    for (std::size_t start = text.find("${"); start != text.npos; start = text.find("${")) {
      const std::size_t length = find_outside_braces(text.substr(start + 2), '}');
      if (length == text.npos) break;
      out.append(text.substr(0, start)).append(value_of(text.substr(start + 2, length), depth + 1));
      text.remove_prefix(start + length + 3);
    }
    return out.append(text);
  }

  std::string value_of(std::string_view placeholder, std::size_t depth) {
    if (++count_ > limits::placeholders)
      entry_.refuse(fmt::format("this value needs more than the limit of {} placeholders",
                                limits::placeholders));
    const std::size_t colon = find_outside_braces(placeholder, ':');
    const std::string name = expanded(placeholder.substr(0, colon), depth);
    if (names_a_secret(name))
      entry_.refuse(
          "the name of a placeholder here looks like a password or another secret, and idemsim "
          "never reads secrets; if the value is not a secret, rename the placeholder");
    if (std::ranges::count(open_, name) > 0)
      entry_.refuse(fmt::format(
          "the placeholder ${{{}}} refers to itself, directly or through other placeholders",
          name));

    if (const auto found = lookup_(name)) {
      open_.push_back(name);
      std::string value = expanded(*found, depth);
      open_.pop_back();
      return value;
    }
    if (colon != placeholder.npos) return expanded(placeholder.substr(colon + 1), depth);
    if (!missing_) missing_ = name;
    return "";
  }

  const Entry& entry_;
  const Lookup& lookup_;
  std::vector<std::string> open_;
  std::optional<std::string> missing_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Resolved resolve(const Entry& entry, const Lookup& lookup) {
  return Resolver(entry, lookup).finish();
}

}  // namespace idemsim::harness::config

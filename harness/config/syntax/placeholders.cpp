// Expands nested placeholders, within limits on their depth, their number and the result's size.
#include "harness/config/syntax/placeholders.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include "harness/config/syntax/relaxed_binding.hpp"
#include "harness/config/syntax/templates.hpp"
#include "harness/spec/limits.hpp"
#include "harness/spec/names.hpp"

namespace idemsim::harness::config {
namespace {

class Resolver {
 public:
  Resolver(const Entry& entry, const Lookup& lookup, const Lookup& last_resort)
      : entry_(entry), lookup_(lookup), last_resort_(last_resort) {}

  Resolved finish() {
    result_.written = entry_.value;
    result_.text = expanded(entry_.value, 0);
    if (const auto token = template_token_in(result_.text))
      lacks(*token, fmt::format("{} is a part of a template that has not been filled in", *token));
    return std::move(result_);
  }

 private:
  std::string lacks(const std::string& name, std::string_view why) {
    if (!result_.missing) {
      result_.missing = name;
      result_.why = why;
    }
    return "";
  }

  std::string expanded(std::string_view text, std::size_t depth) {
    bytes_ += text.size();
    if (depth > limits::nesting || bytes_ > limits::config_bytes) {
      entry_.refuse(
          fmt::format("the placeholders in this value expand past the limit of {} levels or {} MiB",
                      limits::nesting, limits::config_bytes >> 20U));
    }
    std::string out;
    for (std::size_t start = text.find("${"); start != text.npos; start = text.find("${")) {
      // ${{ x }} belongs to a template.
      if (text.substr(start).starts_with("${{")) break;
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
    if (names_a_secret(name)) return lacks(name, secrets_are_not_read);
    if (std::ranges::count(open_, name) > 0)
      entry_.refuse(fmt::format(
          "the placeholder ${{{}}} refers to itself, directly or through other placeholders",
          name));

    std::optional<std::string> found = lookup_(name);
    // RandomValuePropertySource answers for each such name, so a default is never used.
    if (!found && (name.starts_with("random.") || name == "quarkus.uuid"))
      return lacks(name, "this value is drawn at random each time that the application starts");
    if (!found && colon != placeholder.npos) return expanded(placeholder.substr(colon + 1), depth);
    if (!found && last_resort_) found = last_resort_(name);
    if (!found) return lacks(name, has_no_value(name));

    result_.written += " " + *found;
    open_.push_back(name);
    std::string value = expanded(*found, depth);
    open_.pop_back();
    return value;
  }

  const Entry& entry_;
  const Lookup& lookup_;
  const Lookup& last_resort_;
  std::vector<std::string> open_;
  Resolved result_;
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

bool names_the_instance(const std::string& name) {
  const std::string letters = letters_of(name);
  const auto ends_the_name = [&letters](std::string_view word) { return letters.ends_with(word); };
  return letters == "hostname" ||
         std::ranges::any_of(
             spellings("podname", "podip", "poduid", "computername", "instanceid", "instanceindex",
                       "instanceguid", "clienthostname", "clientipaddress"),
             ends_the_name);
}

// Only the end of the name counts, so that TOKEN_SERVICE_GROUP is not taken for a secret.
bool names_a_secret(const std::string& name) {
  return std::ranges::any_of(
      spellings("password", "passwd", "pass", "pwd", "passphrase", "secret", "jaas", "jaasconfig",
                "token", "credential", "credentials", "key"),
      [letters = letters_of(name)](std::string_view word) { return letters.ends_with(word); });
}

std::size_t find_outside_braces(std::string_view text, char wanted) {
  std::size_t depth = 0;
  for (std::size_t place = 0; place < text.size(); ++place) {
    if (depth == 0 && text[place] == wanted) return place;
    if (text[place] == '{') ++depth;
    if (text[place] == '}' && depth > 0) --depth;
  }
  return text.npos;
}

std::string has_no_value(const std::string& name) {
  return fmt::format("${{{}}} has no value", is_safe_to_print(name, "._-") ? name : "...");
}

Resolved resolve(const Entry& entry, const Lookup& lookup, const Lookup& last_resort) {
  return Resolver(entry, lookup, last_resort).finish();
}

}  // namespace idemsim::harness::config

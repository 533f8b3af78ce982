#include "harness/config/syntax/templates.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/config/syntax/entry.hpp"

namespace idemsim::harness::config {
namespace {

struct TokenSyntax {
  enum class Holds : std::uint8_t { name, expression, statement };
  std::string_view open;
  std::string_view close;
  Holds holds;
};

constexpr auto token_syntaxes = [] {
  using enum TokenSyntax::Holds;
  return std::to_array<TokenSyntax>({
      {"${{", "}}", expression},  // GitHub Actions, Azure Pipelines
      {"{{", "}}", statement},    // Helm, Jinja, Mustache, Consul Template
      {"{%", "%}", statement},    // Jinja, Liquid
      {"{#", "#}", statement},    // Jinja's comments
      {"<%", "%>", statement},    // ERB
      {"%{", "}", statement},     // Terraform, Hiera
      {"#{", "}", expression},    // Octopus, Spring's expression language
      {"$(", ")", expression},    // Kubernetes, Azure Pipelines, a shell's command
      {"`", "`", expression},     // A shell's command
      {"((", "))", name},         // Cloud Foundry, Concourse
      {"[[", "]]", name},         // Nomad Pack
      {"@", "@", name},           // Maven, Gradle
      {"__", "__", name},
      {"%", "%", name},
      {"<", ">", name},
  });
}();

constexpr std::size_t longest_token = 300;
constexpr std::string_view mask_start = "idemsimtoken";

// Returns the syntax and the length of the token that `text` begins with.
std::pair<const TokenSyntax*, std::size_t> token_at_start(std::string_view text) {
  text = text.substr(0, longest_token);
  for (const TokenSyntax& syntax : token_syntaxes) {
    if (!text.starts_with(syntax.open)) continue;
    const std::size_t end = text.find(syntax.close, syntax.open.size());
    if (end == text.npos) continue;
    const std::string inside =
        boost::trim_copy(std::string(text.substr(syntax.open.size(), end - syntax.open.size())));
    if (syntax.holds != TokenSyntax::Holds::name ||
        (!inside.empty() && is_safe_to_print(inside, "._-")))
      return {&syntax, end + syntax.close.size()};
  }
  return {nullptr, 0};
}

// A statement may hold quotes and colons. The other tokens matter only where a value begins.
bool upsets_yaml(const TokenSyntax& syntax, std::string_view before) {
  if (syntax.holds == TokenSyntax::Holds::statement || syntax.open == "${{") return true;
  const std::size_t last = before.find_last_not_of(' ');
  return before.ends_with(' ') && last != before.npos && boost::is_any_of(":-,")(before[last]);
}

// A token's arguments, such as a default in quotes, might be a secret.
std::string printable_token(std::string_view token) {
  const TokenSyntax* syntax = token_at_start(token).first;
  if (syntax == nullptr || is_safe_to_print(token, " ._-|=${}%#<>()[]@`"))
    return std::string(token);
  return fmt::format("{} ... {}", syntax->open, syntax->close);
}

[[noreturn]] void refuse_the_template(std::string_view token, const Place& place) {
  throw InputError(place.describe(
      fmt::format("{} shows that this file is a template; give the file that is made from it, such "
                  "as the output of `helm template`",
                  printable_token(token))));
}

}  // namespace

std::optional<std::string> template_token_in(std::string_view text) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const std::size_t length = token_at_start(text).second; length > 0)
      return printable_token(text.substr(0, length));
    // envsubst fills in $BATCH. In a class name such as Orders$Reader, small letters follow.
    if (!text.starts_with('$')) continue;
    const std::size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", 1);
    if (std::min(end, text.size()) > 2) return std::string(text.substr(0, end));
  }
  return std::nullopt;
}

void refuse_a_directive(std::string_view line, const Place& place) {
  const auto [syntax, length] = token_at_start(line);
  if (syntax != nullptr && syntax->holds == TokenSyntax::Holds::statement)
    refuse_the_template(line.substr(0, length), place);
}

MaskedText::MaskedText(std::string_view text) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    mask_line(line, number);
  }
}

void MaskedText::mask_line(std::string_view line, int number) {
  const std::size_t indent = line.find_first_not_of(" \t");
  for (std::size_t place = 0; place < line.size();) {
    const auto [syntax, length] = token_at_start(line.substr(place));
    if (syntax == nullptr || !upsets_yaml(*syntax, line.substr(0, place))) {
      text_ += line[place++];
      continue;
    }
    text_ += fmt::format("{}{}x", mask_start, tokens_.size());
    tokens_.push_back({std::string(line.substr(place, length)), number, place == indent});
    place += length;
  }
}

const MaskedText::Token* MaskedText::take_token(std::string_view& part, std::string& before) const {
  for (std::size_t start = part.find(mask_start); start != part.npos;
       start = part.find(mask_start)) {
    before += part.substr(0, start);
    part.remove_prefix(start + mask_start.size());
    const std::string digits(part.substr(0, std::min<std::size_t>(part.find('x'), 8)));
    const std::size_t number = std::strtoul(digits.c_str(), nullptr, 10);
    if (number < tokens_.size() && part.starts_with(fmt::format("{}x", number))) {
      part.remove_prefix(digits.size() + 1);
      return &tokens_[number];
    }
    before += mask_start;
  }
  return nullptr;
}

std::string MaskedText::restored(std::string_view part) const {
  std::string out;
  while (const Token* token = take_token(part, out)) out += token->text;
  return out.append(part);
}

void MaskedText::refuse_a_directive_in(std::string_view part,
                                       const std::shared_ptr<const std::string>& file) const {
  std::string unused;
  while (const Token* token = take_token(part, unused)) {
    if (token->is_a_directive) refuse_the_template(token->text, {file, token->line});
  }
}

}  // namespace idemsim::harness::config

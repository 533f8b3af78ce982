// Recognises what Helm, Jinja, Maven and other tools fill in before an application reads its file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/format/json/value.hpp"

namespace idemsim::harness::config {

/// Returns the first token such as {{ batch }}, @batch@ or $BATCH, in a form that is safe to print.
std::optional<std::string> template_token_in(std::string_view text);

/// A directive such as {% if prod %} decides which other lines exist, so no part of its file can be
/// trusted. Throws an InputError if the line begins with one.
void refuse_a_directive(std::string_view line, const Place& place);

/// YAML takes {{ batch }} for a map and #{batch} for a comment, and refuses @batch@. This replaces
/// each such token with a plain word, so that the token is an error only if a setting needs it.
class MaskedText {
 public:
  explicit MaskedText(std::string_view text);

  const std::string& text() const { return text_; }
  /// Puts the tokens back into a part of `text()`.
  std::string restored(std::string_view part) const;
  /// Throws an InputError if a part of `text()` has a token that stands on a line of its own.
  void refuse_a_directive_in(std::string_view part,
                             const std::shared_ptr<const std::string>& file) const;

 private:
  struct Token {
    std::string text;
    int line = 0;
    bool is_a_directive = false;
  };

  void mask_line(std::string_view line, int number);
  /// Removes everything up to the end of the next mask from `part`. Null if there is none.
  const Token* take_token(std::string_view& part, std::string& before) const;

  std::string text_;
  std::vector<Token> tokens_;
};

}  // namespace idemsim::harness::config

#include "live/traffic/call.hpp"

#include <algorithm>
#include <cctype>

namespace idemsim::live {

namespace {

// A group of a UUID may have no digit. The version in a path such as /v1/charges is no id.
bool could_be_an_id(std::string_view word) {
  if (word.size() == 2 && word.front() == 'v') return false;
  return word.find_first_of("0123456789") != word.npos ||
         (word.size() >= 4 && word.find_first_not_of("abcdefABCDEF") == word.npos);
}

}  // namespace

std::string send_text(std::string_view topic) {
  return "sends a record to the topic " + excerpt_of(topic, 249);
}

std::string unanswered_send_text(std::string_view topic) {
  return send_text(topic) + ": no reply, with acks=0";
}

std::string without_ids(std::string_view text) {
  const auto is_in_a_word = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  std::string masked;
  while (!text.empty()) {
    const auto size = std::ranges::find_if_not(text, is_in_a_word) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::ptrdiff_t>(size, 1));
    masked += could_be_an_id(word) ? "#" : word;
    text.remove_prefix(word.size());
  }
  return masked;
}

}  // namespace idemsim::live

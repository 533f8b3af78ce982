// Finds the commands that a message offers, and the places in the sources that write such messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace idemsim::test {

const std::vector<cli::Command>& all_commands();

/// The text with one space for each run of spaces and line ends, so that wrapping makes no
/// difference.
std::string unwrapped(std::string_view text);

struct Offer {
  /// As it would be copied from the message.
  std::string command;
  /// All the text on either side, unwrapped.
  std::string before;
  std::string after;
};

/// A command stands in backticks or brackets, or runs to the end of its line.
std::vector<Offer> offers_in(const std::string& text);

/// A string literal that holds a command or is printed with one, or such a line of a starter file.
struct MessageSite {
  /// From the root of the repository.
  std::string file;
  std::size_t line = 0;
  std::string text;

  /// Whether the unwrapped output has this text, with anything in place of each {placeholder}.
  bool is_in(const std::string& output) const;
  /// The text with "NAME" in place of each {placeholder}.
  std::string example() const;
};

std::vector<MessageSite> message_sites_in(const std::string& file, const std::string& source);
/// Those of the whole program.
std::vector<MessageSite> message_sites();

}  // namespace idemsim::test

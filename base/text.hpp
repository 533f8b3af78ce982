// Plain text for an 80-column terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

inline constexpr std::size_t page_width = 80;

/// Spells out control characters, so that users' text cannot steer a terminal or forge a line.
std::string printable(std::string_view text);
std::size_t width_of(std::string_view text);
std::string padded(std::string_view text, std::size_t width);

/// `lead`, then `text` made printable and wrapped under itself, then a newline.
std::string hanging(std::string_view lead, std::string_view text);

/// Quoted for a POSIX shell, where it needs to be. Control characters take the form $'\033'.
std::string shell_word(std::string_view text);

/// "1 order", "2 orders".
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});
std::string money(Cents amount);
/// "1.204s", "2m05.000s", "25h00m01s".
std::string clock_time(Duration since_start);

}  // namespace idemsim

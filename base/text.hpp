// Plain text for an 80-column terminal.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "idemsim/record.hpp"
#include "idemsim/time.hpp"

namespace idemsim {

inline constexpr std::size_t page_width = 80;

/// Takes a text piece by piece, if it may be too long to hold in memory. A writer makes such a
/// text.
using TextSink = std::function<void(std::string_view)>;
using TextWriter = std::function<void(const TextSink&)>;
/// `text` must outlive the writer.
TextWriter writer_of(std::string_view text);
std::string whole_text_of(const TextWriter& write);

/// Replaces control characters with escapes such as \x1b, so that text from a user's file cannot
/// send commands to a terminal or pass for a line of idemsim's own output. Bytes that are not
/// UTF-8 are escaped too, so the result can go into JSON, XML and HTML.
std::string printable(std::string_view text);
/// Cuts the bytes to `most` characters, and escapes those that are not printable ASCII.
std::string excerpt_of(std::string_view bytes, std::size_t most);
/// The number of terminal columns that UTF-8 text takes up.
std::size_t width_of(std::string_view text);
/// Makes the text printable, and adds spaces on the right until it is `width` columns wide.
std::string padded(std::string_view text, std::size_t width);

/// A paragraph with a hanging indent. The first line starts with `lead`, and later lines start with
/// as many spaces. `text` is made printable and wrapped at `page_width`, and a newline ends it.
std::string hanging(std::string_view lead, std::string_view text);

/// Quotes the text for a POSIX shell, if it needs quotes. Control characters take the form $'\033'.
std::string shell_word(std::string_view text);

/// A number with its noun, such as "1 order" or "2 orders". The default plural adds an "s".
std::string counted(std::uint64_t count, std::string_view singular, std::string_view plural = {});
/// An amount with two decimals and no currency, such as "1,249.99".
std::string money(Cents amount);
/// A time as a timeline shows it, such as "1.204s", "2m05.000s" or "25h00m01s".
std::string clock_time(Duration since_start);

}  // namespace idemsim

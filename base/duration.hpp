#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "idemsim/time.hpp"

namespace idemsim {

/// Reads "200ms", "1.5s" or "1h30m". The units are us, ms, s, m, h and d. Empty if the text is no
/// duration, or is finer than a microsecond. One too long to hold comes back as Duration::max().
std::optional<Duration> parse_duration(std::string_view text);

/// In the largest unit that leaves no fraction, as "301s"; from an hour on, as "24h5m1s".
std::string format_duration(Duration duration);

}  // namespace idemsim

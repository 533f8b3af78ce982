#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "idemsim/time.hpp"

namespace idemsim {

/// Reads "200ms", "1.5s" or "1h30m". The units are us, ms, s, m, h and d. Returns nothing if the
/// text is not a duration, or is finer than a microsecond. Returns Duration::max() if it is too
/// long to represent.
std::optional<Duration> parse_duration(std::string_view text);

/// Writes a duration in the largest unit that leaves no fraction, such as "301s". A duration of
/// more than an hour is split into parts, such as "24h5m1s".
std::string format_duration(Duration duration);

}  // namespace idemsim

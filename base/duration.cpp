#include "base/duration.hpp"

#include <algorithm>
#include <array>

namespace idemsim {
namespace {

using namespace std::chrono_literals;

struct Unit {
  std::string_view name;
  Duration length;
};
constexpr std::array<Unit, 6> units{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}}};

// Removes the leading characters of `text` that are among `letters`, and returns them.
std::string_view take_prefix(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  constexpr Duration too_long = Duration::max() / 100;
  Duration total{};
  take_prefix(text, " ");
  if (text.empty()) return std::nullopt;

  while (!text.empty()) {
    const std::string_view whole = take_prefix(text, digits);
    const std::string_view point = take_prefix(text, ".");
    const std::string_view fraction = take_prefix(text, digits);
    take_prefix(text, " ");
    const auto unit = std::ranges::find(units, take_prefix(text, "dhmsu"), &Unit::name);
    take_prefix(text, " ");
    if (whole.empty() || point.size() != (fraction.empty() ? 0U : 1U) || unit == units.end()) {
      return std::nullopt;
    }

    Duration part{};
    for (const char digit : whole)
      part = std::min(too_long, part * 10 + unit->length * (digit - '0'));
    Duration place = unit->length;
    for (const char digit : fraction) {
      if (digit != '0' && place.count() % 10 != 0) return std::nullopt;
      place = place.count() % 10 == 0 ? place / 10 : Duration(1);
      part += place * (digit - '0');
    }
    total = std::min(too_long, total + part);
  }
  return total == too_long ? Duration::max() : total;
}

std::string format_duration(Duration duration) {
  if (duration == 0s) return "0s";
  const Unit& unit = *std::ranges::find_if(units, [duration](const Unit& each) {
    return duration % each.length == 0s && (each.name != "d" || duration > 24h);
  });
  if (duration > 1h && unit.length < 1h) {
    const Duration minutes = std::chrono::floor<std::chrono::minutes>(duration % 1h);
    std::string text = std::to_string(duration / 1h) + "h";
    for (const Duration part : {minutes, duration % 1min})
      text += part > 0s ? format_duration(part) : "";
    return text;
  }
  return std::to_string(duration / unit.length).append(unit.name);
}

}  // namespace idemsim

#include "reports/text/figure_text.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace idemsim::reports {

std::string figure_text(const studies::Figure& figure, double value) {
  using Unit = studies::Figure::Unit;
  if (figure.is_missing(value)) return "nothing charged";
  if (figure.unit == Unit::rate) return fmt::format("{:.1f}", value);
  if (figure.unit == Unit::cents)
    return money(static_cast<Cents>(static_cast<std::int64_t>(value)));
  if (figure.unit == Unit::count || value == 0)
    return fmt::format("{}", fmt::group_digits(static_cast<std::uint64_t>(value)));
  if (figure.unit == Unit::bytes && value < 1e5) return fmt::format("{:.1f} kB", value / 1e3);
  if (figure.unit == Unit::bytes) return fmt::format("{:.2f} MB", value / 1e6);
  if (value < 1e3) return fmt::format("{:.0f} ms", value);
  if (value < 120e3) return fmt::format("{:.1f} s", value / 1e3);
  return value < 7200e3 ? fmt::format("{:.1f} min", value / 60e3)
                        : fmt::format("{:.1f} h", value / 3600e3);
}

std::string median_text(const studies::Figure& figure, const studies::Spreads& spreads) {
  return figure_text(figure, figure.in(spreads).median);
}

std::string range_text(const studies::Figure& figure, const studies::Spreads& spreads) {
  const std::string least = figure_text(figure, figure.in(spreads).min);
  const std::string most = figure_text(figure, figure.in(spreads).max);
  return least == most ? "" : least + " to " + most;
}

}  // namespace idemsim::reports

#include "studies/trials/figures.hpp"

#include <algorithm>
#include <array>

#include "base/require.hpp"

namespace idemsim::studies {
namespace {

using enum Figure::Unit;
using harness::Fate;
using R = const harness::RunResult&;

template <class Number>
double real(Number number) {
  return static_cast<double>(static_cast<std::int64_t>(number));
}
double real(Duration duration) { return real(duration.count()) / 1e3; }

// clang-format off
constexpr auto table = std::to_array<Figure>({
  {"double_charged", "Charged twice", count, [](R r) { return real(r.count(Fate::double_charged)); }},
  {"lost", "Lost", count, [](R r) { return real(r.count(Fate::lost)); }},
  {"parked", "Parked", count, [](R r) { return real(r.count(Fate::parked)); }},
  {"dead_letters", "Dead letters", count, [](R r) { return real(r.metrics.at_end.dead_letters); }},
  {"cents_at_risk", "Money at risk", cents,
   [](R r) { return real(r.metrics.overcharged) + real(r.metrics.uncollected); }},
  {"poll_evictions", "Poll evictions", count,
   [](R r) { return real(r.metrics.at_end.meter.poll_evictions); }},
  {"session_evictions", "Session evictions", count,
   [](R r) { return real(r.metrics.at_end.meter.session_evictions); }},
  {"peak_redis_bytes", "Redis memory", bytes, [](R r) {
     return r.metrics.at_end.meter.redis_operations == 0 ? 0 : real(r.metrics.peak_redis_bytes); }},
  {"peak_lag", "Peak lag", count, [](R r) { return real(r.metrics.at_end.meter.peak_lag); }},
  {"latency_p99_ms", "p99 latency", milliseconds,
   [](R r) { return r.metrics.latency ? real(r.metrics.latency->p99) : 0; }, true},
  {"latency_p50_ms", "Median latency", milliseconds,
   [](R r) { return r.metrics.latency ? real(r.metrics.latency->median) : 0; }, true},
  {"orders_per_second", "Orders a second", rate, [](R r) { return r.metrics.throughput; }},
  {"database_operations", "Database operations", count,
   [](R r) { return real(r.metrics.at_end.meter.database_operations); }},
  {"pool_wait_ms", "Sum of all pool waits", milliseconds,
   [](R r) { return real(r.metrics.at_end.meter.pool_wait); }},
  {"redis_evictions", "Redis evictions", count, [](R r) { return real(r.metrics.at_end.redis_evictions); }},
  {"rebalances", "Rebalances", count, [](R r) { return real(r.rebalances); }},
});
// clang-format on

}  // namespace

const Spread& Figure::in(const Spreads& spreads) const {
  return spreads.by_figure.at(static_cast<std::size_t>(this - table.data()));
}

std::span<const Figure> figures() { return table; }

const Figure& figure(std::string_view key) {
  const auto found = std::ranges::find(table, key, &Figure::key);
  require(found != table.end(), "a figure is named by its key");
  return *found;
}

}  // namespace idemsim::studies

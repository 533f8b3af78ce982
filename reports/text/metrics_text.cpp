#include "reports/text/metrics_text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.hpp"

namespace idemsim::reports {
namespace {

std::string megabytes(std::int64_t bytes) {
  return fmt::format("{:.2f} MB", static_cast<double>(bytes) / 1e6);
}

std::string series_text(const harness::Metrics& metrics) {
  constexpr std::string_view row = "{:>11}{:>8}{:>9}{:>9}{:>9}{:>11}{:>10}{:>12}\n";
  std::string text = "\nOver time (totals so far, but for lag and memory):\n" +
                     fmt::format(row, "time", "lag", "worst", "charges", "db ops", "pool wait",
                                 "redis ops", "redis mem");
  for (const harness::Sample& sample : metrics.series) {
    text += fmt::format(row, clock_time(sample.at.time_since_epoch()), sample.meter.lag,
                        std::ranges::max(sample.lag), sample.charges,
                        sample.meter.database_operations, clock_time(sample.meter.pool_wait),
                        sample.meter.redis_operations, megabytes(sample.redis_bytes));
  }
  return text + "\"worst\" is the lag of the partition that is furthest behind.\n";
}

}  // namespace

std::string metrics_text(const harness::RunResult& result) {
  const harness::Metrics& metrics = result.metrics;
  const harness::Sample& end = metrics.at_end;
  const Meter& meter = end.meter;
  std::string text;
  if (metrics.overcharged != Cents{} || metrics.uncollected != Cents{}) {
    text += hanging("Money       ",
                    fmt::format("{} overcharged, {} never collected", money(metrics.overcharged),
                                money(metrics.uncollected)));
  }
  if (end.dead_letters > 0) {
    text += hanging("Set aside   ", fmt::format("{}; {} charged all the same",
                                                counted(end.dead_letters, "dead letter"),
                                                counted(metrics.dead_letters_charged, "order")));
  }
  // Rates and percentiles say nothing of a handful of orders.
  if (result.orders >= 20) {
    if (const auto& latency = metrics.latency) {
      text += hanging(
          "Speed       ",
          fmt::format(
              "{:.1f} orders/s; from the topic to the charge, median {}, p99 {}, at most {}",
              metrics.throughput, clock_time(latency->median), clock_time(latency->p99),
              clock_time(latency->most)));
    }
    text += hanging("Backlog     ",
                    fmt::format("a lag of {} at its peak{}", fmt::group_digits(meter.peak_lag),
                                metrics.time_to_recover
                                    ? ", recovered " + clock_time(*metrics.time_to_recover) +
                                          " after the last fault"
                                    : ""));
    if (meter.database_operations > 0) {
      text +=
          hanging("Database    ",
                  fmt::format("{}; {} waited for the pool, with {}; {} with no row",
                              counted(meter.database_operations, "operation"),
                              clock_time(meter.pool_wait), counted(meter.pool_timeouts, "timeout"),
                              counted(metrics.unrecorded_charges, "charge")));
    }
    if (meter.redis_operations > 0) {
      text += hanging("Redis       ", fmt::format("{}, {} at its peak, {}",
                                                  counted(meter.redis_operations, "operation"),
                                                  megabytes(metrics.peak_redis_bytes),
                                                  counted(end.redis_evictions, "eviction")));
    }
  }
  return metrics.series.empty() ? text : text + series_text(metrics);
}

}  // namespace idemsim::reports

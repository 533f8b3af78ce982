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
  std::string text = "\nOver time (lag and memory at that moment; the rest are running totals):\n" +
                     fmt::format(row, "time", "lag", "max lag", "charges", "db ops", "pool wait",
                                 "redis ops", "redis mem");
  for (const harness::Sample& sample : metrics.series) {
    text += fmt::format(row, clock_time(sample.at.time_since_epoch()), sample.meter.lag,
                        std::ranges::max(sample.lag), sample.charges,
                        sample.meter.database_operations, clock_time(sample.meter.pool_wait),
                        sample.meter.redis_operations, megabytes(sample.redis_bytes));
  }
  return text + "\"lag\" adds up all partitions. \"max lag\" is the partition furthest behind.\n";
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
    text += hanging("Dead letter ",
                    fmt::format("{}; {} both dead-lettered and charged",
                                counted(end.dead_letters, "record") + " in the dead-letter topic",
                                counted(metrics.dead_letters_charged, "order")));
  }
  // Rates and percentiles would be misleading for a handful of orders.
  if (result.orders >= 20) {
    if (const auto& latency = metrics.latency) {
      text += hanging(
          "Speed       ",
          fmt::format(
              "{:.1f} orders/s; time from the topic to the charge: median {}, p99 {}, max {}",
              metrics.throughput, clock_time(latency->median), clock_time(latency->p99),
              clock_time(latency->most)));
    }
    text += hanging("Backlog     ",
                    fmt::format("consumer lag peaked at {}{}", fmt::group_digits(meter.peak_lag),
                                metrics.time_to_recover ? "; the group caught up " +
                                                              clock_time(*metrics.time_to_recover) +
                                                              " after the last fault"
                                                        : ""));
    if (meter.database_operations > 0) {
      text += hanging("Database    ", fmt::format("{}; {} spent waiting for a pooled connection, "
                                                  "with {}; {} not recorded in the database",
                                                  counted(meter.database_operations, "operation"),
                                                  clock_time(meter.pool_wait),
                                                  counted(meter.pool_timeouts, "timeout"),
                                                  counted(metrics.unrecorded_charges, "charge")));
    }
    if (meter.redis_operations > 0) {
      text += hanging("Redis       ", fmt::format("{}, peak memory {}, {}",
                                                  counted(meter.redis_operations, "operation"),
                                                  megabytes(metrics.peak_redis_bytes),
                                                  counted(end.redis_evictions, "eviction")));
    }
  }
  return metrics.series.empty() ? text : text + series_text(metrics);
}

}  // namespace idemsim::reports

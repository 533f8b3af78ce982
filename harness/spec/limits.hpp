// Input that goes past one of these limits is refused. docs/reference/scenario-format.md states
// them.
#pragma once

#include <chrono>
#include <cstdint>

#include "idemsim/time.hpp"

namespace idemsim::harness::limits {

inline constexpr std::size_t file_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t handler_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t config_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t config_documents = 100;
inline constexpr std::int64_t config_brackets = 20'000;
inline constexpr std::size_t placeholders = 1'000;
inline constexpr std::size_t nesting = 32;
inline constexpr std::size_t values = 1'000'000;
inline constexpr std::size_t name_bytes = 255;
inline constexpr std::size_t payload_bytes = 1'024;

inline constexpr std::int64_t partitions = 10'000;
inline constexpr std::int64_t brokers = 100;
inline constexpr std::size_t consumers = 1'000;
inline constexpr std::size_t topics = 32;
inline constexpr std::size_t applications = 16;
inline constexpr std::size_t effects = 32;
inline constexpr int retry_topic_attempts = 100;
inline constexpr std::int64_t orders = 10'000'000;
inline constexpr std::size_t steps = 10'000;
inline constexpr std::size_t expectations = 1'000;
inline constexpr std::int64_t events = 5'000'000'000;
inline constexpr std::int64_t seeds = 100'000;
inline constexpr std::uint64_t study_runs = 500'000;
inline constexpr std::size_t sweep_values = 100;
inline constexpr std::int64_t shards = 10'000;
inline constexpr std::int64_t search_seeds = 1'000'000'000;
inline constexpr std::int64_t search_faults = 10;
inline constexpr std::int64_t threads = 10'000;
inline constexpr std::size_t surges = 100;
inline constexpr std::int64_t sampled_values = 2'000'000;
/// What the database, Redis and the gateway may each hold in one run.
inline constexpr std::int64_t stored_bytes = std::int64_t{64} << 20U;
inline constexpr std::int64_t more_stored_bytes_for_each_order = std::int64_t{4} << 10U;
inline constexpr std::int64_t jobs = 1'024;
inline constexpr Duration duration = std::chrono::days(3650);

}  // namespace idemsim::harness::limits

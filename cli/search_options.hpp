// What `explore` and `verify` share: the flags that bound a search, and saving what it finds.
#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "studies/explore.hpp"

namespace idemsim::cli {

inline constexpr Flag faults_flag{
    "faults", "LIST",
    "The faults to add, with commas between them: an action such as crash, a service such as "
    "redis, both as in outage:redis, default, or all. Put - before a fault to leave it out"};
inline constexpr Flag max_duration_flag{
    "max-duration", "TIME", "Try no fault that lasts longer than this, in simulated time"};
inline constexpr Flag plain_flag{
    "plain", "", "Take no shortcut: play every retry, and merge no scripts. This is much slower"};
inline constexpr Flag time_limit_flag{"time-limit", "TIME",
                                      "Stop searching after this much real time, such as 10m"};

inline constexpr Flag real_time_flag{"real-time", "", "Do not move the clock of a real service"};

/// The value of a flag such as --time-limit, if it is given.
std::optional<Duration> duration_from(const Invocation& call, std::string_view flag);

/// Writes the scenario file to the folder, and returns its path. An existing file with other
/// contents is never overwritten. The new file gets a number instead.
std::string save_counterexample(const std::string& folder, const studies::Counterexample& found,
                                std::string_view prefix = "");

}  // namespace idemsim::cli

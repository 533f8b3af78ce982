// How to run a service on real servers.
#pragma once

#include <chrono>
#include <functional>

#include "live/clock.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::live {

struct Plan {
  ServiceFile service;
  /// The clock is not moved.
  bool in_real_time = false;
  /// How long one script may take in real time.
  Duration time_limit = std::chrono::minutes(10);
  /// How long the consumers must have been quiet for a script to be over.
  Duration settle = std::chrono::seconds(2);
  /// How long an order may wait in another topic that the service reads. In real time it is 15
  /// minutes at most.
  Duration longest_wait = std::chrono::hours(6);
  /// How long the consumers may take to start and to form their group.
  Duration time_to_join = std::chrono::minutes(3);
  /// If set, everything ends at this time, including the start of the servers.
  std::optional<Clock::time_point> deadline;
  std::optional<Time> describe_at;
  /// If set, this becomes the commands' `Confinement::file_log`.
  std::filesystem::path file_log;
  /// Gets each address that the service has tried in vain to reach, at the latest when its case
  /// ends. Those that the service file says to ignore are left out.
  std::function<void(const std::string&)> on_unreachable = [](const std::string& /*address*/) {};
  /// Gets a line of news for the user: what is being waited for, and where the logs were kept.
  std::function<void(const std::string&)> say = [](const std::string& /*news*/) {};
};

}  // namespace idemsim::live

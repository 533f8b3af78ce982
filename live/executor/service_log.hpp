// Follows the logs of the service's instances, for the lines that belong in an order's story.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "live/traffic/order_finder.hpp"
#include "sim/process.hpp"

namespace idemsim::live {

class ServiceLog {
 public:
  struct Line {
    sim::HostId host{};
    PaymentId order{};
    std::string message;
  };
  using Files = std::map<sim::HostId, std::filesystem::path>;

  /// What the files hold already is skipped. More files may be put into `files` later.
  ServiceLog(const Files& files, const OrderFinder& finder);

  /// The lines since the last call that name one of the orders. A retry loop would fill the story,
  /// so only the first two of each kind of line are given.
  std::vector<Line> new_lines(const std::set<PaymentId>& orders);

 private:
  const Files& files_;
  const OrderFinder& finder_;
  std::map<std::filesystem::path, std::uintmax_t> read_so_far_;
  std::map<std::pair<PaymentId, std::string>, int> lines_of_each_kind_;
  /// A listener that fails with no back-off can log gigabytes.
  std::int64_t bytes_left_ = 2'000'000;
  int lines_left_ = 40;
};

}  // namespace idemsim::live

// The fault points of one run, with retries folded. A day-long outage makes a handler repeat the
// same calls 86,400 times, and a search cannot add a fault to each. It needs the first two
// attempts, and the last one, which is the one that gets through.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/engine/executor/executor.hpp"

namespace idemsim::harness {

class FaultPointList {
 public:
  void add(const FaultPoint& point);

  bool has_overflowed() const;
  /// In the order in which they were passed.
  std::vector<FaultPoint> in_order() &&;

 private:
  /// Points with the same key are attempts at one call: the same consumer does the same thing, with
  /// no fault and no rebalance in between.
  using RetryKey = std::tuple<std::uint32_t, kafka::Generation, ConsumerId,
                              std::optional<PaymentId>, Operation, sim::Phase, std::uint32_t>;
  struct Attempts {
    int listed = 0;
    /// The position of the latest one in `points_`.
    std::size_t latest = 0;
  };
  struct Reply {
    ConsumerId caller;
    Time at;
    std::uint32_t steps_fired;
  };

  std::map<RetryKey, Attempts> attempts_;
  /// Each with the number of steps that had fired.
  std::set<std::pair<std::uint32_t, std::uint64_t>> situations_of_jobs_;
  std::vector<FaultPoint> points_;
  /// Set if the previous point was a reply that no later attempt can replace in the list.
  std::optional<Reply> previous_reply_;
  /// Such a reply to a handler, if that consumer's handler calls are the only points since.
  std::optional<Reply> handler_reply_;
};

}  // namespace idemsim::harness

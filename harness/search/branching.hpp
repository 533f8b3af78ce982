// Watches one run, and lists the faults that could be added to its script next.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "harness/search/placement.hpp"

namespace idemsim::harness {

struct Branch {
  Placement placement;
  /// Another branch of the same run, or the same faults in another order, comes to the same.
  bool redundant = false;
};

class Branching {
 public:
  /// `last` is the run's last added fault, or null. Faults are added in the order in which they
  /// fire, so no point before it is looked at.
  Branching(const FaultPlacer& placer, const Placement* last) : placer_(placer), last_(last) {}

  void look(const FaultPoint& point);
  /// In order of point. Empty if there are too many to hold.
  std::optional<std::vector<Branch>> branches() const;

 private:
  struct Kept {
    FaultPlacer::Site site;
    bool after_own_reply = false;
  };
  /// The same step of the same consumer, with no fault and no rebalance in between.
  using Repeat = std::tuple<std::uint32_t, kafka::Generation, ConsumerId, std::optional<PaymentId>,
                            Operation, sim::Phase, std::uint32_t>;
  struct Attempts {
    int count = 0;
    std::size_t latest = 0;
  };
  struct Reply {
    ConsumerId caller;
    Time at;
    std::uint32_t steps_fired;
  };

  bool is_redundant(const Placement& placement, const Kept& kept) const;
  bool commutes_with_last(const Placement& placement) const;

  const FaultPlacer& placer_;
  const Placement* last_;
  std::uint64_t points_ = 0;
  std::map<Repeat, Attempts> attempts_;
  std::vector<Kept> kept_;
  /// Set if the point before this one was an `after`, and is kept for good.
  std::optional<Reply> reply_;
};

}  // namespace idemsim::harness

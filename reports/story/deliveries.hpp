// Why each delivery of one order came about, and what came of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/spec/result.hpp"

namespace idemsim::reports {

class Deliveries {
 public:
  Deliveries(const harness::Scenario& scenario, PaymentId order)
      : scenario_(scenario), order_(order) {}

  /// To be given every entry of a run's trace. Returns the reason, if the entry is a delivery.
  std::optional<std::string> add(const Trace::Entry& entry);
  std::uint64_t count() const { return count_; }

  /// How the deliveries add up to the violation.
  std::string account_of(Violation violation) const;

 private:
  class Reader;

  /// One record of the order, since it was last delivered.
  struct Copy {
    sim::HostId holder{};
    /// Why its holder would try again, and why the group would hand it out again.
    std::string retry;
    std::string handover;
    bool repositioned = false;
  };

  std::string reason_for(const event::Delivered& delivery) const;
  const std::string& name(sim::HostId host) const;

  const harness::Scenario& scenario_;
  PaymentId order_;
  std::uint64_t count_ = 0;
  Time now_;
  std::map<std::pair<Partition, Offset>, Copy> copies_;
  /// By consumer, the number of its latest delivery.
  std::map<sim::HostId, std::uint64_t> latest_;

  std::vector<std::string> charges_;
  /// About the first charge that its caller gave up on.
  std::string doubt_;
  std::string last_word_;
  std::string last_error_;
};

}  // namespace idemsim::reports

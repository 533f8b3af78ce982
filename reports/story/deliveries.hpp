// Works out from a trace why each delivery of one order happened, and how the order ended.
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

  /// Call this with every entry of a run's trace. For a delivery of the order, it returns the
  /// reason.
  std::optional<std::string> add(const Trace::Entry& entry);
  std::uint64_t count() const { return count_; }
  /// The reason for the latest delivery to a listener that had had the order before, or empty.
  const std::string& latest_redelivery() const { return latest_redelivery_; }

  /// A sentence or two on how the deliveries led to the violation.
  std::string account_of(Violation violation) const;

 private:
  class Reader;

  /// What has happened to one Kafka record of the order since it was last delivered. An order has
  /// several records if the producer sent it more than once.
  struct DeliveredRecord {
    sim::HostId consumer{};
    /// Why the same consumer would process the record again.
    std::string retry_reason;
    /// Why the group would deliver the record again from the committed offset.
    std::string redelivery_reason;
    /// Whether a consumer has since looked up where to start reading the partition.
    bool repositioned = false;
  };

  bool has_reached(std::uint32_t scope) const;
  std::string reason_for(const event::Delivered& delivery, std::uint32_t scope) const;
  std::string double_charge_account() const;
  std::string stall_account() const;
  std::string uncharged_account() const;
  const std::string& name(sim::HostId host) const;

  const harness::Scenario& scenario_;
  PaymentId order_;
  std::uint64_t count_ = 0;
  Time now_;
  /// By the scope of the listener, the partition and the offset.
  std::map<std::pair<std::pair<std::uint32_t, Partition>, Offset>, DeliveredRecord> records_;
  /// The number of the latest delivery to each consumer.
  std::map<sim::HostId, std::uint64_t> latest_delivery_;

  std::vector<std::string> charges_;
  /// A sentence on the first charge call whose outcome the caller never learned.
  std::string uncertain_charge_;
  std::string last_outcome_;
  std::string repeated_effect_;
  /// What went wrong with a refund or a cancellation, if the order has a surplus of that kind.
  std::string cancellation_;
  std::string last_error_;
  std::string latest_redelivery_;
};

}  // namespace idemsim::reports

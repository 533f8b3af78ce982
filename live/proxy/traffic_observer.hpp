// What the proxies have seen of the orders: where each record is, who has fetched it, and which
// order a call is about.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "harness/engine/world/world.hpp"
#include "live/proxy/group_observer.hpp"

namespace idemsim::live {

class TrafficObserver {
 public:
  explicit TrafficObserver(harness::World& played);

  /// Returns where it will be.
  kafka::Position record_produced(Partition partition, const kafka::LogEntry& entry);
  /// The records among these bytes of Kafka's protocol.
  kafka::Positions records_in(std::string_view bytes) const;
  void on_fetch_response(sim::HostId host, const kafka::Positions& records);

  /// The order whose id or event id is this text, or ends it after a separator.
  std::optional<PaymentId> order_named(sim::HostId host, std::string_view text) const;
  /// That of the consumer's last call.
  std::optional<PaymentId> current_order(sim::HostId host) const;
  /// A handler's first call after a fetch is what shows a delivery.
  void on_handler_call(sim::HostId host, PaymentId order, Operation operation);
  void forget(sim::HostId host);

  std::vector<PaymentId> orders_committed_by(kafka::Position commit) const;
  void on_commit(sim::HostId host, kafka::Position commit);

  harness::World& world;
  GroupObserver group;
  kafka::Log log;
  std::vector<std::optional<Offset>> committed;
  Time last_commit_advance;
  /// Of a handler's call, a fetch of records, or a commit that moved an offset.
  Time last_activity;
  /// Each call that is under way holds a copy.
  const std::shared_ptr<bool> pending = std::make_shared<bool>();
  /// Called when a consumer may have written a charge, a parked order or a dead letter.
  std::function<void(sim::HostId, Service)> on_write;

 private:
  struct Consumer {
    std::map<PaymentId, std::set<std::pair<Partition, Offset>>> fetched;
    std::optional<PaymentId> order;
    std::optional<Operation> first_operation;
  };

  std::multimap<std::string, PaymentId, std::less<>> names_;
  std::map<sim::HostId, Consumer> consumers_;
};

}  // namespace idemsim::live

// Counts what the service has really done for each order, from its database and its topics. The
// charges, parked orders and dead letters go into the world's ledger.
#pragma once

#include "live/servers/database_server.hpp"
#include "live/servers/kafka_client.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

class EffectCounter {
 public:
  EffectCounter(TrafficObserver& observer, DatabaseServer& database);

  /// The service's own effects, and then those of the scenario's output topics that it lacks.
  const std::vector<Effect>& all() const { return effects_; }

  void add(const Effect& effect, PaymentId order, sim::HostId by);
  void add(const StoredRecord& stored);
  /// `by` is the consumer that most likely wrote the rows. Returns false if a consumer has a table
  /// locked, so that it must be called again later.
  bool count_rows(const std::set<PaymentId>& orders, sim::HostId by);

  /// The names of the service's invariants that do not hold. It is nothing if a lock is in the way.
  std::optional<std::vector<std::string>> broken_invariants();

  /// Call this when the record of a further event is sent.
  void on_event(PaymentId record);
  /// Whether the order must have the effect. One that was cancelled before its charge needs none.
  bool is_due(const Effect& effect, PaymentId order) const;
  bool was_cancelled_in_time(PaymentId order) const;
  /// Why the order's effects say nothing about the service, as a clause. Mostly empty.
  std::string doubt_about(PaymentId record) const;
  /// The database is about to be discarded, so the rows of the orders so far are counted for the
  /// last time.
  void count_for_the_last_time(std::uint32_t orders);

  std::uint32_t count_of(const Effect& effect, PaymentId order) const;
  /// How many records of the order a read_committed reader has seen in that topic.
  std::uint32_t records_in(const std::string& topic, PaymentId order) const;

 private:
  bool count_rows_of(PaymentId order, sim::HostId by);
  bool count_contract_tables(sim::HostId by);
  void park(PaymentId order, sim::HostId by);
  std::vector<PaymentId> orders_in(const KafkaRecord& record, sim::HostId sender) const;

  TrafficObserver& observer_;
  harness::World& world_;
  const ServiceFile& service_;
  DatabaseServer& database_;
  std::vector<Effect> effects_;
  /// The rows that an event has rightly removed. They still count as effects that have happened.
  std::map<std::pair<std::string, PaymentId>, std::uint32_t> removed_rows_;
  std::uint32_t first_order_in_the_database_ = 0;
  /// For each order and each event that it has had, whether that came before its charge.
  std::map<std::pair<PaymentId, std::string>, bool> events_;
  std::map<std::pair<std::string, PaymentId>, std::uint32_t> counts_;
  std::map<std::pair<std::string, PaymentId>, std::uint32_t> records_;
};

}  // namespace idemsim::live

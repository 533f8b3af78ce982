// Produces the orders to the real topic, in the form that the service expects.
#pragma once

#include "live/executor/effect_counter.hpp"
#include "live/servers/database_server.hpp"
#include "live/servers/kafka_client.hpp"
#include "live/traffic/traffic_observer.hpp"

namespace idemsim::live {

class OrderSender {
 public:
  OrderSender(TrafficObserver& observer, const Workspace& workspace, KafkaClient& kafka_client,
              DatabaseServer& database, EffectCounter& effects,
              std::function<bool(Partition)> takes_records)
      : observer_(observer),
        workspace_(workspace),
        kafka_(kafka_client),
        database_(database),
        effects_(effects),
        takes_records_(std::move(takes_records)) {}

  /// The record takes as long as a `slow` step makes a request to Kafka take.
  void send_over_the_network(Partition partition, const kafka::LogEntry& entry);

 private:
  void send(Partition partition, const kafka::LogEntry& entry);
  bool waits_for_its_order(PaymentId record);
  /// Runs setup.each_order. Returns false if a lock is in the way.
  bool prepare(PaymentId order);
  void require_no_rows(const harness::Value& query, const Placeholders& values);
  KafkaRecord record_for(const Payment& payment, std::uint32_t resend_number) const;

  TrafficObserver& observer_;
  const Workspace& workspace_;
  KafkaClient& kafka_;
  DatabaseServer& database_;
  EffectCounter& effects_;
  std::function<bool(Partition)> takes_records_;
  std::set<std::string> prepared_order_ids_;
  /// When each further event was first due.
  std::map<PaymentId, Time> events_due_;
};

}  // namespace idemsim::live

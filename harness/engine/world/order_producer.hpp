// The upstream service that produces the workload, and whatever the script sends again.
#pragma once

#include <functional>
#include <vector>

#include "harness/engine/world/world.hpp"
#include "models/kafka/client/producer.hpp"

namespace idemsim::harness {

class OrderProducer {
 public:
  /// With a `sink`, the records go there in place of the simulated producer.
  using Sink = std::function<void(Partition, const kafka::LogEntry&)>;
  explicit OrderProducer(World& world, Sink sink = nullptr);

  Time last_order() const { return workload_.time_of(nth(workload_.size() - 1)); }

  void resend(PaymentId payment, bool new_event_id);
  /// False if there were none.
  bool replay_dead_letters();

 private:
  PaymentId nth(std::uint32_t place) const {
    return by_time_.empty() ? PaymentId{place} : by_time_[place];
  }
  Payment send(kafka::LogEntry entry);
  void send_due();

  World& world_;
  Sink sink_;
  const Workload& workload_;
  kafka::ClientContext context_;
  kafka::Producer producer_;
  /// Empty for numbered payments, which are in order already.
  std::vector<PaymentId> by_time_;
  std::uint32_t sent_ = 0;
  std::uint32_t resends_ = 0;
  std::size_t replayed_ = 0;
  sim::Timer next_;
};

}  // namespace idemsim::harness

// The upstream service. It produces the workload's orders, and those that the script sends again.
#pragma once

#include <functional>
#include <vector>

#include "harness/engine/world/world.hpp"
#include "models/kafka/client/producer.hpp"

namespace idemsim::harness {

class OrderProducer {
 public:
  /// With a `sink`, the records go there instead of to the simulated producer, and only the orders
  /// that are given to `send_order` are sent.
  using Sink = std::function<void(Partition, const kafka::LogEntry&)>;
  explicit OrderProducer(World& world, Sink sink = nullptr);

  Time last_order() const { return sink_ ? Time() : workload_.time_of(nth(workload_.size() - 1)); }
  void send_order(PaymentId payment);

  void resend(PaymentId payment, bool new_event_id);
  /// Returns false if there were no dead letters to replay.
  bool replay_dead_letters();

  void add_to(sim::StateDigest& digest) const {
    // These are fixed for a run, and the scheduler adds the timer.
    digest.leave_out(sink_, context_, by_time_, next_);

    digest.add(sent_, resends_, replayed_);
    producer_.add_to(digest);
  }

 private:
  PaymentId nth(std::uint32_t number) const {
    return by_time_.empty() ? PaymentId{number} : by_time_[number];
  }
  kafka::TopicId topic_for(const Payment& payment) const;
  Payment send(kafka::LogEntry entry);
  void send_due();

  World& world_;
  Sink sink_;
  const Workload& workload_;
  kafka::ClientContext context_;
  kafka::Producer producer_;
  /// The listed orders, by the time at which they are sent. Numbered orders need no such list.
  std::vector<PaymentId> by_time_;
  std::uint32_t sent_ = 0;
  std::uint32_t resends_ = 0;
  std::size_t replayed_ = 0;
  sim::Timer next_;
};

}  // namespace idemsim::harness

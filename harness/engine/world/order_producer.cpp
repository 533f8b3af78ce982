#include "harness/engine/world/order_producer.hpp"

#include <algorithm>

#include "models/kafka/common/placement.hpp"

namespace idemsim::harness {

OrderProducer::OrderProducer(World& world, Sink sink)
    : world_(world),
      sink_(std::move(sink)),
      workload_(world.scenario.workload),
      context_(world.kafka.first(), world.spawn(host_of(FixedHost::producer)), nullptr),
      producer_(context_, Operation::produce),
      next_(context_.process, [this] { send_due(); }) {
  if (sink_) return;
  for (std::uint32_t number = 0; number < workload_.listed.size(); ++number) {
    by_time_.push_back(PaymentId{number});
  }
  std::ranges::sort(by_time_, {}, [this](PaymentId payment) {
    return std::pair(workload_.time_of(payment), payment);
  });
  next_.arm(workload_.time_of(nth(0)));
}

void OrderProducer::send_due() {
  for (; sent_ < workload_.size(); ++sent_) {
    const Time due = workload_.time_of(nth(sent_));
    if (due > world_.now()) return next_.arm(due);
    send_order(nth(sent_));
  }
}

void OrderProducer::send_order(PaymentId payment) {
  if (send({payment}).duplicated)
    context_.process.after(std::chrono::seconds(1), [this, payment] { send({payment}); });
}

kafka::TopicId OrderProducer::topic_for(const Payment& payment) const {
  const std::vector<kafka::TopicSettings>& topics = world_.pipeline.topics;
  const auto own = std::ranges::find(topics, payment.type, &kafka::TopicSettings::record_type);
  return own == topics.end() ? kafka::TopicId::first
                             : static_cast<kafka::TopicId>(own - topics.begin());
}

Payment OrderProducer::send(kafka::LogEntry entry) {
  Payment payment = workload_[entry.payment];
  const kafka::TopicId topic = topic_for(payment);
  const int partitions = world_.kafka.topics().log(topic).partitions();
  const Partition partition = payment.partition
                                  ? Partition{static_cast<int>(*payment.partition) % partitions}
                                  : kafka::partition_for(payment.record_key(), partitions);
  sink_ ? sink_(partition, entry)
        : producer_.send({.partition = partition, .entry = entry, .topic = topic});
  return payment;
}

void OrderProducer::resend(PaymentId payment, bool new_event_id) {
  send({payment, new_event_id ? ++resends_ : 0});
}

bool OrderProducer::replay_dead_letters() {
  const auto& letters = world_.kafka.topics().dead_letters();
  const bool any = replayed_ < letters.size();
  for (; replayed_ < letters.size(); ++replayed_) producer_.send(letters[replayed_]);
  return any;
}

}  // namespace idemsim::harness

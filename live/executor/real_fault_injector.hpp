// The faults that must be done on the real servers, and not in the proxies or by a signal.
#pragma once

#include "live/executor/real_world.hpp"

namespace idemsim::live {

class RealTopicRecreation final : public harness::TopicRecreation {
 public:
  explicit RealTopicRecreation(RealWorld& real)
      : TopicRecreation(real.world, *real.processes), real_(real) {}

 private:
  bool is_the_group_idle() override {
    for (int number = 0; number < topic_.partitions(); ++number) {
      if (topic_.committed_or_zero(Partition{number}) < topic_.end(Partition{number})) return false;
    }
    return real_.is_stable() && !real_.observer.activity.has_pending_call();
  }

  std::int64_t count_records() override {
    std::int64_t records = 0;
    for (int number = 0; number < topic_.partitions(); ++number)
      records += topic_.end(Partition{number}) - Offset{0};
    return records;
  }

  bool recreate() override {
    if (!real_.is_kafka_whole()) return false;
    real_.kafka_client->recreate_the_topic();
    topic_.start_again();
    std::ranges::fill(real_.first_offsets, Offset{0});
    real_.world.trace.emit(event::TopicRecreated{});
    return true;
  }

  RealWorld& real_;
  TopicObserver& topic_ = real_.observer.topic;
};

class RealFaultInjector final : public harness::FaultInjector {
 public:
  RealFaultInjector(RealWorld& real, harness::OrderProducer& orders)
      : FaultInjector(real.world, *real.processes, orders), real_(real), real_recreation_(real) {}

 private:
  void lose_data(const harness::Step& step) override {
    if (step.service == Service::gateway) return FaultInjector::lose_data(step);
    if (real_.redis.started() && real_.redis.ready()) real_.redis.flush_all();
  }

  bool reset_offsets(std::optional<Offset> to) override {
    // The commit below blocks, and would keep a broker that is still starting from being served.
    if (!real_.is_kafka_whole()) return false;
    TopicObserver& topic = real_.observer.topic;
    kafka::Positions positions;
    for (int number = 0; number < topic.partitions(); ++number) {
      const Partition partition{number};
      const Offset first = real_.first_offsets[number];
      positions.push_back(
          {partition, first + std::min(*to - Offset{0}, topic.end(partition) - first)});
    }
    if (!real_.kafka_client->set_offsets(positions)) return false;
    for (const auto& [partition, offset] : positions) {
      topic.committed[index(partition)] = offset;
      real_.world.trace.emit(event::OffsetReset{partition, offset});
    }
    return true;
  }

  bool crash_broker(const harness::Step& step) override {
    KafkaNode& broker = real_.cluster->broker(step.broker);
    broker.crash();
    real_.world.clock.after(step.duration, [&broker] { broker.restart(); });
    return true;
  }

  // The model's topic gets the partition too, since the producer chooses by its number of them.
  void add_a_partition() override {
    if (!real_.is_kafka_whole())
      return real_.world.clock.after(std::chrono::seconds(1), [this] { add_a_partition(); });
    real_.kafka_client->add_a_partition();
    FaultInjector::add_a_partition();
    TopicObserver& topic = real_.observer.topic;
    topic.make_room_for(Partition{topic.partitions()});
    real_.observer.group.on_partition_added();
    real_.first_offsets.emplace_back();
  }

  bool recreate_the_topic() override {
    const auto reads_it = [this](const TopicObserver& each) {
      return each.listener.topic == real_.scenario.kafka.topic;
    };
    return std::ranges::count_if(real_.observer.topics, reads_it) == 1 && real_recreation_.begin();
  }

  RealWorld& real_;
  RealTopicRecreation real_recreation_;
};

}  // namespace idemsim::live

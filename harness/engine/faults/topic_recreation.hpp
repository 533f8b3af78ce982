// An operator who deletes the first topic and creates it again, and takes care to lose no record.
// They wait until the group has read everything, and stop its consumers. If a record arrives
// meanwhile, they start the consumers again and wait once more.
#pragma once

#include <cstdint>

#include "harness/engine/world/process_manager.hpp"

namespace idemsim::harness {

class TopicRecreation {
 public:
  TopicRecreation(World& world, ProcessManager& processes) : world_(world), processes_(processes) {}
  TopicRecreation(const TopicRecreation&) = delete;
  TopicRecreation& operator=(const TopicRecreation&) = delete;
  virtual ~TopicRecreation() = default;

  /// Returns false, and does nothing, if it has begun already or another group reads the topic too.
  bool begin();
  bool is_under_way() const { return is_under_way_; }

 protected:
  // `live` overrides these, to ask and to change the real topic.
  virtual bool is_the_group_idle() { return world_.kafka.settled(); }
  virtual std::int64_t count_records() { return world_.kafka.first().log().records(); }
  /// Returns false, and does nothing, if the topic cannot be deleted now.
  virtual bool recreate();

 private:
  void stop_the_consumers_once_idle();
  /// `records` is how many the topic had when the consumers were told to stop.
  void recreate_once_stopped(std::int64_t records);

  World& world_;
  ProcessManager& processes_;
  bool is_under_way_ = false;
};

}  // namespace idemsim::harness
